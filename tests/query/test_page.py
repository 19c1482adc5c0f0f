"""The page of `ppdb serve`, in Chromium, against real servers."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

import ppdb
from ppdb.io.own_lists import read_added, read_blocked
from tests.samples import write_lines

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--disable-sync"]
WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from ppdb.cli.main import ppdb_command; ppdb_command()"
DESKTOP, PHONE = {"width": 960, "height": 640}, {"width": 360, "height": 640}
PATIENCE_MS = 15_000
MARKUP = "<img src=x onerror=alert(1)>"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")


@contextmanager
def serving(launcher, *arguments):
    command = [sys.executable, *launcher, "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pairs")
    return {"add": write_lines(folder / "added.tsv", []), "block": write_lines(folder / "blocked.tsv", [])}


@pytest.fixture(scope="module")
def plain(built, files):
    """The address of a server that has files to write, and no neural extra."""
    with serving(["-c", WITHOUT_TORCH], "--db", built, "--add", files["add"], "--block", files["block"]) as url:
        yield url


@pytest.fixture(scope="module")
def neural(built):
    """The address of a server that has models, and no files."""
    with serving(["-m", "ppdb"], "--db", built) as url:
        yield url


@pytest.fixture(scope="module")
def tab():
    """The tests share one, since a new one takes longer than most of them."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        tab = browser.new_page(permissions=["clipboard-read", "clipboard-write"])
        tab.set_default_timeout(PATIENCE_MS)
        tab.on("request", lambda request: tab.sent.append(request))
        tab.on("console", lambda message: message.type == "error" and tab.errors.append(message.text))
        tab.on("pageerror", lambda error: tab.errors.append(error.message))
        yield tab
        browser.close()


@pytest.fixture
def page(tab):
    """It must keep to its server, and log no error but those that the test lists in `expected_errors`."""
    tab.sent, tab.errors, tab.expected_errors = [], [], []
    tab.set_viewport_size(DESKTOP)
    yield tab
    tab.unroute_all()
    tab.evaluate("sessionStorage.clear()")
    assert {urlsplit(request.url).netloc for request in tab.sent} == {urlsplit(tab.url).netloc}
    assert [error for error in tab.errors if not any(expected in error for expected in tab.expected_errors)] == []


@pytest.fixture
def saved(plain, files, page):
    """Reads the two files. What the test saved is removed afterwards."""
    yield lambda: (
        {(pair.phrase, pair.paraphrase) for pair in read_added(files["add"])},
        {(pair.phrase, pair.paraphrase) for pair in read_blocked(files["block"]).pairs}
        | set(read_blocked(files["block"]).phrases),
    )
    left = page.request.get(f"{plain}api/corrections").json()
    for pair in left["added"] + left["blocked"]:
        page.request.post(f"{plain}api/corrections/remove", data=pair)


def sent_to(page, route):
    return [request for request in page.sent if urlsplit(request.url).path == f"/api/{route}"]


def hold(page, route):
    """Keeps back the next request to a route. The result lets it go, and gives its answer time to arrive."""
    held = []
    page.route(f"**/api/{route}*", lambda request: held.append(request), times=1)

    def release():
        for _ in range(PATIENCE_MS // 10):
            if not held:
                page.wait_for_timeout(10)
        held[0].continue_()
        page.evaluate("fetch('api/ping').then((response) => response.json()).then(() => fetch('api/ping'))")

    return release


def fail(page, route):
    page.expected_errors.append("ERR_CONNECTION_REFUSED")
    page.route(f"**/api/{route}*", lambda request: request.abort("connectionrefused"), times=1)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(30):
        if target.evaluate("(element) => element === document.activeElement"):
            return
        press(page, "Tab")
    pytest.fail(f"Tab never reaches {target}")


def button(page, name):
    return page.get_by_role("button", name=name)


def search(page):
    return page.get_by_role("combobox", name="Word or phrase")


def look_up(page, phrase):
    search(page).fill(phrase)
    press(page, "Enter")


def listed(page):
    return page.locator("#answer .word")


def offered(page):
    return page.locator("#choices .word")


def text_area(page):
    return page.get_by_role("textbox", name="Your text")


def write(page, url, text):
    page.goto(f"{url}?view=rewrite")
    text_area(page).fill(text)


def point_in(page, part, offset):
    """Where a character of the last `part` of the text is on the screen."""
    return page.locator("#highlight").evaluate(
        """(copy, [part, offset]) => {
            let index = copy.textContent.lastIndexOf(part) + offset;
            const nodes = document.createTreeWalker(copy, NodeFilter.SHOW_TEXT);
            while (index >= nodes.nextNode().length) index -= nodes.currentNode.length;
            const range = new Range();
            range.setStart(nodes.currentNode, index);
            range.setEnd(nodes.currentNode, index + 1);
            const { x, y, height } = range.getBoundingClientRect();
            return [x + 1, y + height / 2];
        }""",
        [part, offset],
    )


def click_word(page, word):
    page.mouse.click(*point_in(page, word, 1))


def pick(page, text):
    offered(page).get_by_text(text, exact=True).click()


def compose(page, text):
    """Types through Chromium's own input method interface. The result commits a conversion."""
    session = page.context.new_cdp_session(page)
    session.send("Input.imeSetComposition", {"text": text, "selectionStart": len(text), "selectionEnd": len(text)})
    return lambda converted: session.send("Input.insertText", {"text": converted})


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")


def test_the_page_starts_with_what_the_database_holds(page, plain, db):
    release = hold(page, "info")
    page.goto(plain)
    expect(page.get_by_text("Opening the database")).to_be_visible()
    release()
    expect(page.get_by_text(f"{db.info()['languages']['en']['phrases']:,} in English")).to_be_visible()
    expect(search(page)).to_be_focused()
    page.get_by_text("Sources").click()
    expect(page.locator("#sources")).to_contain_text("JMdict")

    fail(page, "info")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("Check that ppdb serve is still running")
    button(page, "Try again").click()
    expect(search(page)).to_be_focused()


@pytest.mark.parametrize("phrase, lang", [("child", "en"), ("不気味", "ja")])
def test_a_lookup_shows_senses_scores_and_relations(page, plain, db, phrase, lang):
    page.goto(plain)
    look_up(page, phrase)
    senses = db.senses(phrase)
    expect(page.locator(".sense")).to_have_count(len(senses))
    for group, sense in zip(page.locator(".sense").all(), senses):
        expect(group.get_by_role("heading")).to_contain_text(sense.name)
        expect(group.locator(f".word [lang={lang}]")).to_have_text([one.text for one in sense.paraphrases])
        expect(group.locator(".score")).to_have_text([f"score {round(100 * one.score)}" for one in sense.paraphrases])
        labels = ["same meaning" if one.entailment == "Equivalence" else "" for one in sense.paraphrases]
        expect(group.locator(".labels")).to_have_text(labels)
    expect(search(page)).to_have_attribute("lang", lang)


def test_less_likely_paraphrases_are_shown_on_request(page, plain, db):
    likely, every = ([one.text for one in db.paraphrases("give up", **options)] for options in ({}, {"min_score": 0}))
    page.goto(f"{plain}?q=give+up")
    expect(listed(page)).to_have_text(likely)
    tab_to(page, button(page, f"Show {len(every) - len(likely)} less likely"))
    press(page, "Enter")
    expect(listed(page)).to_have_count(len(every))
    expect(button(page, "Hide the less likely")).to_be_focused()
    page.reload()
    expect(listed(page)).to_have_count(len(every))
    button(page, "Hide the less likely").click()
    expect(listed(page)).to_have_text(likely)


def test_a_long_group_is_folded(page, plain, saved):
    own = [f"motor {number}" for number in range(7)]
    for text in own:
        page.request.post(f"{plain}api/corrections/add", data={"phrase": "car", "paraphrase": text})
    page.goto(f"{plain}?q=car")
    expect(listed(page)).to_have_text([*own[:5], "automobile"])
    button(page, "2 more").click()
    expect(listed(page)).to_have_text([*own, "automobile"])
    press(page, "Enter")
    expect(page.get_by_text("You added this pair")).to_be_visible()
    page.reload()
    button(page, "Remove this pair").click()
    expect(listed(page)).to_have_text([*own[:5], own[6], "automobile"])


def test_a_miss_suggests_spellings(page, plain):
    page.goto(f"{plain}?q=creeppy")
    expect(page.get_by_role("heading", name="No paraphrases of “creeppy”")).to_be_visible()
    page.get_by_role("link", name="creepy", exact=True).click()
    expect(listed(page)).to_contain_text(["spooky"])
    expect(search(page)).to_have_value("creepy")


def test_completion_is_a_combobox(page, plain):
    page.goto(plain)
    options = page.get_by_role("listbox").get_by_role("option")
    search(page).press_sequentially("creep")
    expect(search(page)).to_have_attribute("aria-expanded", "true")
    texts = options.all_inner_texts()
    assert "creepy" in texts and all(text.startswith("creep") for text in texts)
    press(page, "Escape")
    expect(search(page)).to_have_attribute("aria-expanded", "false")
    press(page, "ArrowDown")
    expect(options).to_have_text(texts)
    press(page, "ArrowUp", "ArrowDown", "ArrowDown", "ArrowDown")
    expect(page.get_by_role("listbox").get_by_role("option", selected=True)).to_have_text([texts[1]])
    expect(search(page)).to_have_attribute("aria-activedescendant", options.nth(1).get_attribute("id"))
    press(page, "Enter")
    expect(page.locator("#answer h2")).to_contain_text(f"“{texts[1]}”")
    expect(options).to_have_count(0)

    search(page).fill("spook")
    options.get_by_text("spooky", exact=True).click()
    expect(listed(page)).to_contain_text(["creepy"])


def test_an_opened_paraphrase_shows_its_pivots_and_aligned_examples(page, plain, db):
    page.goto(f"{plain}?q=car")
    release = hold(page, "explain")
    tab_to(page, page.locator("summary.entry"))
    press(page, "Enter")
    expect(page.get_by_text("Finding examples")).to_be_visible()
    release()
    expect(page.locator(".pivots [lang=ja]")).to_have_text(list(db.details("car")[0].pivots))
    example = page.locator("figure").first
    expect(example.locator("[lang=en] mark")).to_have_text(["car", "automobile"])
    expect(example.locator("[lang=ja]").first).to_contain_text("車を")
    upper, lower = (mark.bounding_box() for mark in example.locator("mark").all())
    assert upper["x"] == lower["x"] and upper["y"] < lower["y"]
    example.locator("[data-pair]").get_by_text("the", exact=True).first.hover()
    first, second = (sentence.locator(".lit").all_inner_texts() for sentence in example.locator(".sentences p").all())
    assert "the" in first and first == second

    fail(page, "explain")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("didn’t answer")
    button(page, "Try again").click()
    expect(example).to_be_visible()

    look_up(page, "child")
    listed(page).get_by_text("juvenile").click()
    expect(page.get_by_text("There are no example sentences")).to_be_visible()


def test_the_address_keeps_the_query(page, plain):
    page.goto(plain)
    look_up(page, "car")
    look_up(page, "自動車")
    expect(listed(page)).to_contain_text(["車"])
    assert parse_qs(urlsplit(page.url).query) == {"q": ["自動車"]}
    page.get_by_role("link", name="Rewrite").click()
    text_area(page).fill("A draft.")
    page.reload()
    expect(text_area(page)).to_have_value("A draft.")
    page.go_back()
    expect(search(page)).to_have_value("自動車")
    page.go_back()
    expect(listed(page)).to_have_text(["automobile"])
    expect(page).to_have_title("car – ppdb")
    page.go_forward()
    expect(page.locator("#answer h2")).to_contain_text("自動車")

    page.get_by_label("Language").select_option(label="English")
    expect(page.locator("#answer h2")).to_contain_text("No paraphrases")
    page.reload()
    expect(page.get_by_label("Language")).to_have_value("en")


def test_a_slow_lookup_says_so_and_never_replaces_a_later_one(page, plain):
    page.goto(plain)
    release = hold(page, "senses")
    look_up(page, "car")
    expect(page.get_by_text("Looking it up")).to_be_visible()
    look_up(page, "gift")
    expect(listed(page)).to_have_text(["present"])
    release()
    assert listed(page).all_inner_texts() == ["present"]


def test_a_failed_lookup_gives_its_remedy(page, plain):
    page.goto(plain)
    fail(page, "senses")
    look_up(page, "car")
    button(page, "Try again").click()
    expect(listed(page)).to_have_text(["automobile"])

    page.expected_errors.append("the server responded with a status of 4")
    with page.expect_response("**/api/senses*") as refusal:
        look_up(page, "long " * 100)
    expect(page.get_by_role("alert")).to_contain_text(refusal.value.json()["remedy"], ignore_case=True)
    expect(listed(page)).to_have_count(0)


def test_nothing_is_looked_up_during_composition(page, plain):
    page.goto(plain)
    search(page).focus()
    commit = compose(page, "じどう")
    press(page, "ArrowDown", "Enter")
    page.wait_for_timeout(250)
    assert sent_to(page, "complete") + sent_to(page, "senses") == []
    commit("自動")
    expect(page.get_by_role("option", name="自動車", exact=True)).to_be_visible()
    # As Safari sends it, after the composition has ended.
    enter = {"type": "keyDown", "key": "Enter", "windowsVirtualKeyCode": 229, "text": "\r"}
    page.context.new_cdp_session(page).send("Input.dispatchKeyEvent", enter)
    assert page.url == plain
    press(page, "Enter")
    expect(page.locator("#answer h2")).to_contain_text("“自動”")


@pytest.mark.parametrize(
    "text, word, substitute, result",
    [
        ("She bought a car today.", "car", "automobile", "She bought an automobile today."),
        ("An automobile came.", "automobile", "car", "A car came."),
        ("It rained. Big drops fell.", "Big", "large", "It rained. Large drops fell."),
        ("WIN A CAR", "CAR", "automobile", "WIN AN AUTOMOBILE"),
        ("Win a CAR", "CAR", "automobile", "Win an automobile"),
        ("The car’s door.", "car", "automobile", "The automobile’s door."),
        ("Hi 🎉. My 👩‍👩‍👧 𠮷 car is a car 🚗!", "car", "automobile", "Hi 🎉. My 👩‍👩‍👧 𠮷 car is an automobile 🚗!"),
        ("晴れた。🎉彼は自動車を買った。", "買った", "購入した", "晴れた。🎉彼は自動車を購入した。"),
    ],
)
def test_a_clicked_word_is_replaced(page, plain, text, word, substitute, result):
    write(page, plain, text)
    click_word(page, word)
    expect(page.locator("#highlight mark")).to_have_text(word)
    expect(page.get_by_text("This is the plain list")).to_contain_text('pip install ".[neural]"')
    pick(page, substitute)
    expect(text_area(page)).to_have_value(result)
    expect(text_area(page)).to_have_attribute("lang", "en" if word.isascii() else "ja")


def test_a_phrase_is_selected_or_chosen_from_around_a_click(page, plain):
    write(page, plain, "Skip this. They gave up the plan. And this.")
    page.mouse.move(*point_in(page, "gave up", 1))
    page.mouse.down()
    page.mouse.move(*point_in(page, " the plan", 1))
    page.mouse.up()
    expect(page.locator("#span h2")).to_have_text("Instead of “gave up”")
    button(page, "Close").click()
    click_word(page, "plan")
    expect(page.get_by_text("No likely substitutes")).to_be_visible()
    click_word(page, "gave")
    button(page, "gave up").click()
    pick(page, "abandoned")
    expect(text_area(page)).to_have_value("Skip this. They abandoned the plan. And this.")
    bodies = [request.post_data_json["text"] for request in sent_to(page, "find") + sent_to(page, "replace")]
    assert set(bodies) == {"They gave up the plan."}


def test_rewriting_by_keyboard_with_undo(page, plain):
    page.goto(plain)
    expect(search(page)).to_be_focused()
    press(page, "Shift+Tab", "Shift+Tab", "Enter")
    expect(page.get_by_text("Click a word, or select a phrase")).to_be_visible()
    expect(button(page, "Undo")).to_be_disabled()
    tab_to(page, text_area(page))
    page.keyboard.insert_text("Never give up")
    press(page, "Control+Shift+ArrowLeft", "Control+Shift+ArrowLeft")
    expect(offered(page)).to_have_text(["abandon", "quit"])
    press(page, "Escape")
    expect(offered(page)).to_have_count(0)
    press(page, "Control+Enter")
    expect(button(page, "abandon")).to_be_focused()
    press(page, "ArrowDown", "Enter")
    expect(text_area(page)).to_have_value("Never quit")
    expect(text_area(page)).to_be_focused()

    page.keyboard.insert_text(" it.")
    for key, text in [("z", "Never quit"), ("z", "Never give up"), ("Shift+Z", "Never quit")]:
        press(page, f"Control+{key}")
        expect(text_area(page)).to_have_value(text)
    button(page, "Redo").click()
    button(page, "Copy").click()
    expect(page.get_by_text("Copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "Never quit it."
    button(page, "Undo").click()
    expect(text_area(page)).to_have_value("Never quit")


def test_a_composed_word_asks_for_nothing_and_is_undone_whole(page, plain):
    write(page, plain, "彼は車を")
    compose(page, "か")
    commit = compose(page, "かった")
    press(page, "Control+Enter")
    commit("買った")
    expect(text_area(page)).to_have_value("彼は車を買った")
    assert sent_to(page, "find") == []
    press(page, "Control+z")
    expect(text_area(page)).to_have_value("彼は車を")


def test_a_late_answer_changes_neither_the_substitutes_nor_the_text(page, plain):
    write(page, plain, "A gift and a car")
    release = hold(page, "details")
    click_word(page, "gift")
    expect(page.get_by_text("Looking it up")).to_be_visible()
    click_word(page, "car")
    expect(offered(page)).to_have_text(["automobile"])
    release()
    assert offered(page).all_inner_texts() == ["automobile"]

    release = hold(page, "replace")
    with page.expect_request("**/api/replace"):
        pick(page, "automobile")
    text_area(page).fill("Something else entirely")
    release()
    assert text_area(page).input_value() == "Something else entirely"


def test_a_failed_replacement_keeps_the_text(page, plain):
    write(page, plain, "A gift. " + "word " * 60)
    click_word(page, "gift")
    fail(page, "replace")
    pick(page, "present")
    expect(page.get_by_role("alert")).to_contain_text("didn’t answer")
    expect(text_area(page)).to_have_value(re.compile("^A gift"))
    button(page, "Try again").click()
    expect(text_area(page)).to_have_value(re.compile("^A present"))
    press(page, "Control+Shift+End")
    expect(page.get_by_text("That is too long")).to_be_visible()


def test_a_model_that_fails_leaves_the_plain_list(page, neural):
    write(page, neural, "She parked the car outside.")
    fail(page, "context")
    click_word(page, "car")
    expect(page.get_by_text("This is the plain list")).to_contain_text("didn’t answer")
    pick(page, "automobile")
    expect(text_area(page)).to_have_value("She parked the automobile outside.")


def test_the_model_says_that_it_loads_and_then_ranks_in_the_sentence(page, neural):
    write(page, neural, "It was late. 🚗 One car passed, and she parked the car outside. Nobody saw.")
    release = hold(page, "context")
    with page.expect_request("**/api/context") as asked:
        click_word(page, "car")
    sentence = "🚗 One car passed, and she parked the car outside."
    assert (asked.value.post_data_json["context"], asked.value.post_data_json["at"]) == (
        sentence,
        sentence.rindex("car"),
    )
    expect(page.get_by_text("Loading the language model")).to_be_visible()
    with page.expect_response("**/api/context", timeout=300_000) as answer:
        release()
    expect(page.get_by_text("Loading the language model")).to_be_hidden()
    best = answer.value.json()["paraphrases"][0]
    expect(page.locator("#choices .entry").first).to_contain_text(
        re.compile(f"{best['text']}.*score {round(100 * best['score'])}$")
    )

    hold(page, "context")
    click_word(page, "late")
    expect(page.get_by_text("Reading your sentence")).to_be_visible()


def test_pairs_are_added_and_blocked_from_a_lookup(page, plain, saved):
    page.goto(f"{plain}?q=car")
    tab_to(page, page.get_by_label("Your own paraphrase"))
    page.keyboard.type("motor\n")
    expect(page.locator("summary.entry").filter(has_text="motor")).to_contain_text("added by you")
    assert ("car", "motor") in saved()[0]

    listed(page).get_by_text("automobile").click()
    button(page, "Block this pair").click()
    expect(listed(page)).to_have_text(["motor"])
    assert ("car", "automobile") in saved()[1]
    button(page, "Undo").click()
    expect(listed(page)).to_have_text(["motor", "automobile"])
    assert saved()[1] == set()

    expect(page.locator("details[open] .word")).to_have_text("automobile")
    button(page, "Never suggest “automobile”").click()
    expect(listed(page)).to_have_text(["motor"])
    assert saved()[1] == {"automobile"}


def test_saved_pairs_are_listed_removed_and_taken_by_amend(page, plain, saved, built, files, tmp_path):
    release = hold(page, "corrections")
    page.goto(f"{plain}?view=pairs")
    expect(page.get_by_text("Reading your pairs")).to_be_visible()
    release()
    added, blocked = (page.get_by_role("region", name=name) for name in ("Added", "Blocked"))
    expect(added).to_contain_text("You haven’t added any pairs yet")
    expect(blocked).to_contain_text("You haven’t blocked anything yet")
    for count, (phrase, paraphrase) in enumerate([("desk", "bureau"), ("clock", "timepiece")], 1):
        tab_to(page, added.get_by_label("Phrase", exact=True))
        page.keyboard.insert_text(phrase)
        press(page, "Tab")
        page.keyboard.insert_text(paraphrase)
        press(page, "Enter")
        expect(added.get_by_role("listitem")).to_have_count(count)
    tab_to(page, button(page, "Remove clock"))
    press(page, "Enter")
    expect(added.locator(".word")).to_have_text(["desk ↔ bureau"])
    tab_to(page, blocked.get_by_label("Phrase", exact=True))
    page.keyboard.type("weird\n")
    expect(blocked.locator(".word")).to_have_text(["weird everywhere"])
    expect(page.locator("#amend code")).to_contain_text(f"--add {files['add']}")

    ppdb.amend(built, **files, output=tmp_path / "amended.ppdb")
    with ppdb.open(tmp_path / "amended.ppdb") as amended:
        lists = [[one.text for one in amended.paraphrases(phrase)] for phrase in ("desk", "clock", "creepy")]
    assert lists == [["bureau"], [], ["spooky"]]


def test_a_pair_that_is_not_saved_stays_in_its_form(page, plain, saved):
    fail(page, "corrections")
    page.goto(f"{plain}?view=pairs")
    button(page, "Try again").click()
    added = page.get_by_role("region", name="Added")
    added.get_by_label("Phrase", exact=True).fill("desk")
    added.get_by_label("Paraphrase").fill("bureau")
    fail(page, "corrections/add")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("didn’t answer")
    release = hold(page, "corrections/add")
    press(page, "Enter")
    expect(page.get_by_text("Saving")).to_be_visible()
    release()
    expect(added.locator(".word")).to_have_text(["desk ↔ bureau"])


def test_a_server_with_no_files_says_how_to_start_it(page, neural):
    page.goto(f"{neural}?q=car&open=automobile")
    button(page, "Block this pair").click()
    expect(page.locator("#lookup-saved")).to_contain_text("--add added.tsv --block blocked.tsv")
    page.get_by_role("link", name="Your pairs").click()
    expect(page.locator("#pairs")).to_contain_text("--add added.tsv --block blocked.tsv")
    expect(page.get_by_role("textbox")).to_have_count(0)


def test_markup_stays_text(page, plain, saved):
    page.goto(plain)
    look_up(page, MARKUP)
    expect(page.locator("#answer h2")).to_contain_text(MARKUP)
    look_up(page, "desk")
    expect(page.locator("#answer h2")).to_contain_text("“desk”")
    page.get_by_label("Your own paraphrase").fill(MARKUP)
    press(page, "Enter")
    expect(listed(page)).to_have_text([MARKUP])
    page.get_by_role("link", name="Your pairs").click()
    expect(page.locator("#added .word")).to_contain_text(MARKUP)
    page.get_by_role("link", name="Rewrite").click()
    text_area(page).fill("<b>My desk</b>")
    click_word(page, "desk")
    pick(page, MARKUP)
    expect(page.locator("#highlight")).to_have_text(f"<b>My {MARKUP}</b>")
    expect(page.locator("img, b")).to_have_count(0)


def test_every_section_fits_a_phone(page, plain, saved):
    page.set_viewport_size(PHONE)
    page.goto(f"{plain}?q=car&open=automobile")
    page.get_by_label("Your own paraphrase").fill("long" * 20)
    press(page, "Enter")
    expect(listed(page)).to_have_count(2)
    expect(page.locator("figure").first).to_be_visible()
    assert not overflows(page)
    page.get_by_role("link", name="Your pairs").click()
    expect(page.locator("#amend code")).to_be_visible()
    assert not overflows(page)

    write(page, plain, "Nothing here. " * 25 + "It is a car.")
    click_word(page, "car")
    expect(offered(page).get_by_text("automobile")).to_be_in_viewport()
    mark, panel = (page.locator(selector).bounding_box() for selector in ("#highlight mark", "#substitutes"))
    assert 0 <= mark["y"] <= panel["y"] - mark["height"] and not overflows(page)
    # The highlight is in the right place only if both break their lines alike.
    assert text_area(page).evaluate("(field) => field.scrollHeight === field.clientHeight")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_enough_contrast(page, plain, scheme):
    """WCAG 2's level AA."""
    page.emulate_media(color_scheme=scheme)
    page.goto(plain)

    def luminance(name):
        colour = page.evaluate("(name) => getComputedStyle(document.body).getPropertyValue(`--${name}`)", name)
        channels = [((value / 255 + 0.055) / 1.055) ** 2.4 for value in bytes.fromhex(colour[1:])]
        return sum(weight * value for weight, value in zip((0.2126, 0.7152, 0.0722), channels))

    inks = [luminance(name) for name in ("ink", "quiet", "accent", "error")]
    papers = [luminance(name) for name in ("paper", "sheet", "wash")]
    assert (papers[0] < 0.5) == (scheme == "dark")
    assert min((max(ink, paper) + 0.05) / (min(ink, paper) + 0.05) for ink in inks for paper in papers) >= 4.5
