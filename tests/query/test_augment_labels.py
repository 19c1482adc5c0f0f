"""`ppdb augment` on training files: labels, entities, keys and comments stay, and offsets move with the text."""

import gzip
import json
import random
import re

import pytest

import ppdb
from ppdb.io.lines import MAX_LINE
from ppdb.store.writer import Contents, Listed, pack, write_store
from tests.samples import write_lines

# Each changes a length. Some change the number of words, or the article before them.
OWN = {"car": "automobile", "sofa": "easy chair", "old": "worn", "ice cream": "gelato", "車": "自動車"}


@pytest.fixture(scope="module")
def lists(tmp_path_factory):
    """A database that has next to nothing, so that only the pairs of `OWN` are used."""
    path = tmp_path_factory.mktemp("lists") / "lists.ppdb"
    write_store(path, {}, {lang: Contents([pack("zzz", 20, [Listed("yyy", 0.9)])]) for lang in ("en", "ja")})
    return path


@pytest.fixture
def augment(run, lists, tmp_path):
    """Runs the command on a file of this name, or on standard input."""
    own = write_lines(tmp_path / "own.tsv", map("\t".join, OWN.items()))

    def result(name, text, *flags):
        data = text if isinstance(text, bytes) else text.encode()
        (tmp_path / name).write_bytes(data)
        path = "-" if name == "-" else tmp_path / name
        return run("augment", path, "--db", lists, "--add", own, "--rate", 1, *flags, input=data)

    return result


def before_and_after(template):
    """«old|new» marks what must change."""
    return (re.sub(r"«([^|»]*)\|([^»]*)»", side, template) for side in (r"\1", r"\2"))


CONLL_2003 = """\
-DOCSTART- -X- -X- O

«An|A» DT B-NP O
«old|worn» JJ I-NP O
sofa NN I-NP O
by IN B-PP O
car NN B-NP B-ORG
# SYM O O

"""
CONLL_U = """\
# sent_id = the old car
# text = The «old|worn» «car|automobile», cannot sofa.
1\tThe\tthe\tDET\tDT\t_\t3\tdet\t_\t_
2\t«old\told|worn\tworn»\tADJ\tJJ\t_\t3\tamod\t_\t_
3\t«car\tcar|automobile\tautomobile»\tNOUN\tNN\t_\t0\troot\t_\tSpaceAfter=No
4\t,\t,\tPUNCT\t,\t_\t3\tpunct\t_\t_
5-6\tcannot\t_\t_\t_\t_\t_\t_\t_\t_
5\tcan\tcan\tAUX\tMD\t_\t7\taux\t_\t_
6\tnot\tnot\tPART\tRB\t_\t7\tadvmod\t_\t_
6.1\tcar\tcar\tNOUN\tNN\t_\t_\t_\t3:conj\t_
7\tsofa\tsofa\tVERB\tVB\t_\t3\tconj\t_\tSpaceAfter=No
8\t.\t.\tPUNCT\t.\t_\t3\tpunct\t_\t_

# text = car
1\tcar\tcar\tNOUN\tNN\t_\t0\troot\t_\tNE=B-ORG

"""
RASA = """\
# The old car.
version: "3.1"

nlu:
- intent: car   # the old car
  metadata: {note: the old car}
  examples: |
    - I want «a car|an automobile»
    # the old car
    - «an old|a worn» [car](car) or [old sofa]{"entity": "car", "value": "old car"}
    - my [car][{"entity": "old"}, {"entity": "car"}] is «old|worn»
- synonym: car
  examples: |
    - old car
- intent: sofa
  examples:
  - text: |
      the «sofa|easy chair»
    metadata:
      note: the sofa
  - text: "the \\"«car|automobile»\\""
  - text: Tom's «car|automobile»  # the car
responses:
  utter_car:
  - text: The old car.
"""
SQUAD = """\
{"version": "old car", "data": [{"title": "old car", "paragraphs": [
  {"context": "The «car|automobile» hit an old sofa.",
   "qas": [{"id": "car", "question": "What did the car hit?",
            "answers": [{"text": "old sofa", "answer_start": «15|22»}, {"answer_start": «12|19», "text": "an"}]},
           {"question": "Who?", "answers": [], "plausible_answers": [{"text": "hit", "answer_start": «8|15»}]}]}
]}, {"title": "none", "paragraphs": []}]}
"""
LABEL_STUDIO = """\
[{"id": 1.10, "data": {"review": "The «car|automobile» hit the sofa.", "source": "car"}, "annotations": [{"result": [
  {"value": {"start": «16|23», "end": «20|27», "text": "sofa", "labels": ["car"]}, "to_name": "text"},
  {"value": {"choices": ["old car"]}}]}],
  "predictions": [{"result": [{"value": {"start": «8|15», "end": «11|18», "labels": ["old"]}}]}]}]
"""
PRODIGY = (
    '{"text": "«car|automobile», sofa car", "tokens": [{"text": "«car|automobile»", "start": 0, "end": «3|10»}, '
    '{"text": ",", "start": «3|10», "end": «4|11»}, {"text": "sofa", "start": «5|12», "end": «9|16», "ws": true}, '
    '{"text": "car", "start": «10|17», "end": «13|20»}], '
    '"spans": [{"start": «10|17», "end": «13|20», "token_start": 3, "token_end": 3, "label": "car"}]}\n'
)
FILES = {
    "tabs.conll": "«a\tO\nsofa|an\tO\neasy\tO\nchair»\tO\nold\tB-work\ncar\tI-work\n\n«ice\tO\ncream|gelato»\tO\n",
    "spaces.txt": "The O\n«sofa O\n|easy O\nchair O\n»car S-ORG\n\n#car O\n«car|automobile» O\n",
    "labelled-article.tsv": "Vitamin\tB-X\nA\tI-X\ncar\tO\nor\tO\n«car|automobile»\tO\n",
    "no-prefix.txt": "The\tO\n«car|automobile»\tO\nhit\tO\ncar\tproduct\n.\tO\n",
    "tag-first.bio": "O\tthe\nO\t«car|automobile»\nB-TITLE\tcar\n",
    "numbered.tsv": "#\tthe car\n1\t«car|automobile»\tO\tO\n2\tsofa\tO\tO\n3\tcar\tB-ORG\tO\n4\told\tO\tB-X\n",
    "parts-of-speech.txt": "The DT\n«car|automobile» NN\n\nThe DT\nsofa NN\n",
    "characters.bmes": "«車 O|自 O\n動 O\n車 O»\nで O\n車 S-LOC\nに O\n",
    "eng.train": CONLL_2003,
    "tree.conllu": CONLL_U,
    "nlu.yml": RASA,
    "squad.json": SQUAD,
    "flat.jsonl": '{"context": "«car|automobile», car", "answers": {"text": ["car"], "answer_start": [«5|12»]}}\n',
    "spacy.jsonl": '["«car|automobile» or car", {"entities": [[«7|14», «10|17», "car"]]}]\n',
    "spacy.json": '{"classes": ["car"], "annotations": [\n'
    '["«car|automobile» car", {"entities": [[«4|11», «7|14», "X"]]}]]}\n',
    "doc.jsonl": '{"text": "«car|automobile» car", "ents": [{"start": «4|11», "end": «7|14», "label": "X"}], '
    '"sents": [{"start": 0, "end": «7|14»}], "tokens": [{"start": 0, "end": «3|10», "lemma": "«car|automobile»"}]}\n',
    "doccano.jsonl": '{"text": "😀 «car|automobile» car", '
    '"entities": [{"start_offset": «6|13», "end_offset": «9|16»}]}\n',
    "typed.jsonl": '{"text": "«car|automobile» car", "spans": [{"start": «4|11».0, "end": "«7|14»"}]}\n',
    "prodigy.jsonl": PRODIGY,
    "studio.json": LABEL_STUDIO,
    "times.jsonl": '{"text": "The «car|automobile».", "start": 100, "end": 4000, "start_time": 2, "labels": [0, 5]}\n',
    "times-or-offsets.jsonl": '{"text": "The car or the «car|automobile».", "start": 8, "end": 10}\n',
    "half-emoji.jsonl": '{"text": "é «car|automobile» \\ud83d"}\n',
    "spaced.csv": 'id, note, label\n1, "The «car|automobile», then" , car\n2, "Two, ""so""\n, ""«old|worn»""", car\n',
    "code.txt": "<code>car</code> <pre class=x>my_own car</pre> ``car`` :car: %car% $car [x](car) «car|automobile»\n"
    "```python\nold car\n```\n«car|automobile»\n",
}


@pytest.mark.parametrize("name", FILES)
def test_only_the_text_and_its_offsets_change(augment, name):
    before, after = before_and_after(FILES[name])
    flags = ["--field", "note"] if name == "spaced.csv" else []
    result = augment(name, before, *flags)
    assert (result.stdout, result.stderr.count("\n")) == (after, 1), result.stderr
    as_windows_saves_it = gzip.compress(before.rstrip("\n").replace("\n", "\r\n").encode("utf-16"))
    assert augment("-", as_windows_saves_it, *flags).stdout.replace("\r", "").rstrip() == after.rstrip()


def test_the_one_column_of_prose_is_the_default(augment):
    assert augment("-", "1\tThe car is here.\n").stdout == "1\tThe automobile is here.\n"
    assert augment("x.tsv", "車\t車がある。\n").stdout == "車\t自動車がある。\n"
    spaced = 'id, text, label\n1, "The car, then", car\n'
    assert augment("-", spaced, "--header").stdout == spaced.replace("The car", "The automobile")


def test_another_field_leaves_the_offsets_alone(augment):
    before, _ = before_and_after(SQUAD)
    assert augment("x.json", before, "--field", "question").stdout == before.replace("the car", "the automobile")
    flat = '{"context": "The car, car", "title": "car", "answers": {"text": ["car"], "answer_start": [9]}}\n'
    assert augment("-", flat, "--field", "title").stdout == flat.replace('"title": "car', '"title": "automobile')


def test_copies_are_examples_within_one_valid_file(augment):
    tasks = json.dumps([{"text": "No."}, {"text": "The car."}, {"text": "No."}], indent=1)
    assert len(json.loads(augment("-", tasks, "-n", 2).stdout)) == 6
    assert json.loads(augment("-", tasks, "-n", 2, "--distinct").stdout) == [{"text": "The automobile."}]
    assert augment("x.conll", "car O", "-n", 2).stdout == "automobile O\n\nautomobile O\n"
    start = "nlu:\n- intent: car\n  examples: |\n"
    assert augment("-", start + "    - car\n", "-n", 2).stdout == start + "    - automobile\n" * 2


def test_a_data_set_may_be_one_long_line(augment):
    document = {"note": "x" * MAX_LINE, "data": [{"paragraphs": [{"context": "The car.", "qas": []}]}]}
    assert augment("x.json", json.dumps(document)).stdout == json.dumps(document).replace("car", "automobile") + "\n"


@pytest.mark.parametrize(
    "labels, cause",
    [
        ({"spans": [{"start": 5, "end": 8, "text": "car"}]}, "'spans.start' gives 5:8"),
        ({"entities": [[4, 80, "X"]]}, "'entities' gives 4:80"),
        ({"mentions": [{"offset": 8, "length": 3}]}, "'mentions.offset' points into the text"),
        ({"tokens": ["The", "car", "hit"]}, "'tokens' points into the text"),
    ],
)
def test_an_example_whose_labels_cannot_be_moved_stays(augment, labels, cause):
    line = json.dumps({"text": "The car hit", **labels}) + "\n"
    result = augment("-", "\n" + line)
    assert result.stdout == "\n" + line and f"line 2: {cause}" in result.stderr


@pytest.mark.parametrize(
    "name, text, kind",
    [
        ("domain.yml", "intents:\n- car\n", "YAML, but not Rasa's"),
        ("config.yaml", "# The car.\nname: old car\nlabel: car\n", "YAML, but not Rasa's"),
        ("list.yml", "- text: The car.\n  label: car\n", "YAML, but not Rasa's"),
        ("broken.yml", "nlu:\n- intent: car\n  examples: [\n", "line 4: not one valid YAML"),
        ("flow.yml", "nlu:\n- intent: car\n  examples: >\n    - car\n", "line 3: these examples"),
        ("unindented.yml", 'nlu:\n- intent: car\n  examples:\n  - text: "the\ncar"\n', "line 4: these examples"),
        ("x.xml", '<set>\n <row label="car">The car.</row>\n</set>\n', "is XML"),
        ("x.html", "<!DOCTYPE html>\n<p>The car.", "is HTML"),
        ("x.toml", '[car]\nlabel = "old car"\n', "TOML"),
        ("x.po", '# The car.\nmsgid "car"\nmsgstr "車"\n', "gettext"),
        ("x.ann", "T1\tcar 4 7\tcar\n", "brat"),
        ("nlu.md", "## intent:car\n- the car\n", "Rasa's old Markdown"),
        ("x.txt", 'DATA = [\n ("The car.", {"entities": [(4, 7, "X")]}),\n]\n', "Python's notation"),
        ("x.json", '{\n "car": {"label": "old car"}\n}\n', "JSON of an unknown kind"),
        ("x.json", '[\n "The car.",\n "old"\n]\n', "JSON of an unknown kind"),
        ("x.csv", "word,tag\nThe,O\ncar,B-X\n", "table of tagged tokens"),
    ],
)
def test_a_structured_file_of_another_kind_is_refused_by_name(augment, name, text, kind):
    for result in augment(name, text), augment(f"{name}.gz", gzip.compress(text.encode())), augment("-", text):
        assert (result.exit_code, result.stdout) == (2, "") and kind in result.stderr, result.stderr
    assert augment(name, text, "--format", "text").exit_code == 0


@pytest.mark.parametrize(
    "text",
    [
        "Note: the car.\nWarning: the car.\n",
        "tom: the car\nann: no\ntom: yes\n",
        "Things to buy:\n- the car\n",
        "[Music] the car\n{name} is here\n",
        "<b>The car</b> is here.\n",
        "# The car\n\nIt is here.\n",
        "the car\nPlan B\nan E-book\n",
        "O my car\n",
    ],
)
def test_prose_is_not_taken_for_structure(augment, text):
    assert augment("-", text).stdout == text.replace("car", "automobile")


def test_a_table_with_offsets_is_warned_of(augment):
    assert "seems to hold offsets" in augment("x.csv", "context,answer_start\nThe car hit,8\n", "--header").stderr


def test_spans_are_kept_and_moved_in_python(lists):
    augmenter = ppdb.Augmenter(ppdb.open(lists), add=OWN, rate=1)
    result = augmenter.rewrite("The car hit a car.", keep=[(12, 13)])
    assert (result.text, result.moved(12), result.moved(13)) == ("The automobile hit a car.", 19, 20)
    many = augmenter.rewrite_many(["car", "car"], keep=[[(0, 3)], []])
    assert [copies[0].text for copies in many] == ["car", "automobile"]
    for keep in ([[(0, 4)]], [[0, 3]], [[], []], []):
        with pytest.raises(ppdb.InputError):
            list(augmenter.rewrite_many(["car"], keep=keep))


@pytest.mark.parametrize("before, after", [("車で行った", "自動車で行った"), ("a sofa", "an easy chair")])
def test_one_character_a_token_stays_so(lists, before, after):
    augmenter = ppdb.Augmenter(ppdb.open(lists), add=OWN, rate=1)
    assert augmenter.rewrite_tokens(list(before))[:2] == (list(after), ["O"] * len(after))


def labelled_sentences(seed):
    """Words, and the ranges of them that are labelled."""
    chance = random.Random(seed)
    for _ in range(40):
        words = chance.choices([*OWN, "a", "an", "A", "the", "😀", "cafe\u0301", ",", "'"], k=chance.randint(1, 12))
        words = " ".join(words).split()
        cuts = sorted(chance.sample(range(len(words) + 1), 2 * chance.randint(0, (len(words) + 1) // 4)))
        yield words, list(zip(cuts[::2], cuts[1::2]))


def offsets(words, first, end):
    return len(" ".join([*words[:first], ""])), len(" ".join(words[:end]))


def as_json(words, ranges):
    text = " ".join(words)
    spans = [offsets(words, *one) for one in ranges]
    answers = {"text": [text[start:end] for start, end in spans], "answer_start": [start for start, _ in spans]}
    return json.dumps({"context": text, "answers": answers, "entities": [[*span, "X"] for span in spans]}) + "\n"


def json_spans(output):
    for example in map(json.loads, output.splitlines()):
        assert example["answers"]["answer_start"] == [start for start, _, _ in example["entities"]]
        yield [example["context"][start:end] for start, end, _ in example["entities"]]


def as_prodigy(words, ranges):
    def span(first, end):
        return dict(zip(("start", "end"), offsets(words, first, end)))

    tokens = [{"text": word, **span(n, n + 1)} for n, word in enumerate(words)]
    spans = [{**span(first, end), "token_start": first, "token_end": end - 1} for first, end in ranges]
    return json.dumps({"text": " ".join(words), "tokens": tokens, "spans": spans}, ensure_ascii=False) + "\n"


def prodigy_spans(output):
    for task in map(json.loads, output.splitlines()):
        text, tokens = task["text"], task["tokens"]
        assert [text[token["start"] : token["end"]] for token in tokens] == [token["text"] for token in tokens]
        assert "".join(token["text"] for token in tokens) == text.replace(" ", "")
        for span in task["spans"]:
            assert (tokens[span["token_start"]]["start"], tokens[span["token_end"]]["end"]) == (
                span["start"],
                span["end"],
            )
        yield [text[span["start"] : span["end"]] for span in task["spans"]]


def as_conll(words, ranges):
    tags = {n: "B-X" if n == first else "I-X" for first, end in ranges for n in range(first, end)}
    return "".join(f"{word} {tags.get(n, 'O')}\n" for n, word in enumerate(words)) + "\n"


def conll_spans(output):
    assert all(line.count(" ") == 1 for line in output.splitlines() if line)
    for sentence in output.split("\n\n")[:-1]:
        yield [" ".join(span.split()[::2]) for span in re.findall(r".* B-X(?:\n.* I-X)*", sentence)]


def as_rasa(words, ranges):
    words = list(words)
    for first, end in ranges:
        words[first] = "[" + words[first]
        words[end - 1] += "](car)"
    return f"    - {' '.join(words)}\n"


def rasa_spans(output):
    return (re.findall(r"\[(.*?)\]\(car\)", line) for line in output.splitlines()[3:])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "name, start, write, read",
    [
        ("x.jsonl", "", as_json, json_spans),
        ("x.jsonl", "", as_prodigy, prodigy_spans),
        ("x.conll", "", as_conll, conll_spans),
        ("x.yml", "nlu:\n- intent: car\n  examples: |\n", as_rasa, rasa_spans),
    ],
    ids=["offsets", "prodigy", "conll", "rasa"],
)
def test_after_any_rewrite_every_labelled_span_holds_its_text(augment, seed, name, start, write, read):
    sentences = list(labelled_sentences(seed))
    given = start + "".join(write(*sentence) for sentence in sentences)
    result = augment(name, given, "--seed", seed, "--rate", (1, 0.5, 0.1)[seed], "-n", 2)
    labelled = [[" ".join(words[first:end]) for first, end in ranges] for words, ranges in sentences for _ in range(2)]
    assert list(read(result.stdout)) == labelled
    assert int(result.stderr.split()[0]) >= 10, "too few were changed to show anything"
