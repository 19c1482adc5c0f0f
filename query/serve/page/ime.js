// An input method uses Enter, Esc and the arrows while it composes a word, so the page must ignore them then.

// Safari ends the composition before it sends the Enter that did so. Only this key code tells that Enter apart.
const HANDLED_BY_INPUT_METHOD = 229;

let isComposing = false;
addEventListener("compositionstart", () => (isComposing = true), true);
addEventListener("compositionend", () => (isComposing = false), true);

export function composing(event = {}) {
  return isComposing || event.isComposing || event.keyCode === HANDLED_BY_INPUT_METHOD;
}

export function onSubmit(form, action) {
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && composing(event)) event.preventDefault();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!composing()) action();
  });
}
