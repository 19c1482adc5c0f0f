"""Miniatures of the dictionary formats."""

import base64
import gzip

DING = """\
# Version :: 1
# License :: Terms for the tests
# URL :: https://ding.test/
Sofa {n}; Couch {f} | Sofas {pl} | Schlafsofa {n} :: sofa; couch (furniture; soft) | sofas | sofa bed
jdn. betreuen {vt} | betreuend | Er betreut uns. :: to look after sb. | looking after | He looks after us.
Köter {m} [pej.] :: mutt [pej.]; cur
"""

TEI = """\
<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE TEI SYSTEM "freedict-P5.dtd">
<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><fileDesc><titleStmt><title>French-English FreeDict Dictionary</title></titleStmt></fileDesc></teiHeader>
<text><body>
<entry>
  <form><orth>canapé</orth><pron>kanape</pron><form type="infl"><orth>canapés</orth></form></form>
  <gramGrp><pos>n</pos></gramGrp>
  <sense>
    <cit type="trans"><quote>sofa</quote></cit><cit type="trans"><quote>couch</quote></cit>
    <cit type="example"><quote>un vieux canapé</quote><cit type="trans"><quote>an old sofa</quote></cit></cit>
  </sense>
  <sense><cit type="trans"><quote>snack</quote></cit></sense>
</entry>
<entry>
  <form><orth>cabot</orth></form>
  <sense><cit type="trans"><quote>mutt</quote><usg>pej.</usg></cit></sense>
</entry>
</body></text>
</TEI>
"""

_DICTD = {
    "00databaseshort": "00-database-short\n  French-English FreeDict Dictionary\n",
    "canapé": "canapé /kanape/ <n, masc>\n1. sofa, couch\nun siège, long et mou\n2. snack\n see: {divan}\n",
    "cabot": 'cabot /kabo/\n   Note: familiar\nmutt [pej.]\n   "sale cabot"  - dirty mutt\n',
}


def write_dictd(folder, stem="words", entries=()):
    """The paths of the entries and the index. Any `entries` are added to the sample's, by headword."""
    text, index = b"", ""
    for headword, entry in (_DICTD | dict(entries)).items():
        start, length = (base64.b64encode(n.to_bytes(3, "big")).decode() for n in (len(text), len(entry.encode())))
        index += f"{headword}\t{start}\t{length}\n"
        text += entry.encode()
    (folder / f"{stem}.dict.dz").write_bytes(gzip.compress(text))
    (folder / f"{stem}.index").write_text(index, "utf-8")
    return folder / f"{stem}.dict.dz", folder / f"{stem}.index"


CEDICT = """\
# CC-CEDICT
#! version=1
照顧 照顾 [zhao4 gu4] /to look after sb; to take care of sb/to attend to/CL:個|个[ge4]/
行 行 [hang2] /row/line/
行 行 [xing2] /to walk/to stroll/
王 王 [Wang2] /surname Wang/
箇 个 [ge4] /old variant of 個|个[ge4]/see 個人|个人[ge4 ren2]/Taiwan pr. [ge5]/abbr. for something/
失望 失望 [shi1 wang4] /lit. to lose the view (idiom); fig. to let sb down/to disappoint (sb; also sth)/
"""

# By offset: the lexicographer's file, the kind, the words and the pointers.
_SYNSETS = {
    "noun": {
        1: (10, "n", "obscenity smut", []),
        2: (18, "n", "rascal scamp bugger", [(";u", 1, "n", "0300")]),
        3: (18, "n", "Twain Clemens", [("@i", 2, "n", "0000")]),
        4: (5, "n", "dog hound Canis_familiaris", []),
        5: (18, "n", "cad hound", []),
        6: (23, "n", "inch in", []),
    },
    "verb": {
        1: (30, "v", "die kick_the_bucket", []),
        2: (35, "v", "dust", [("!", 3, "v", "0101")]),
        3: (35, "v", "sprinkle", [("!", 2, "v", "0101")]),
        4: (35, "v", "dust sprinkle", []),
    },
    "adj": {
        1: (0, "a", "big large", [("!", 3, "a", "0101"), ("&", 2, "a", "0000")]),
        2: (0, "s", "huge galore(ip)", [("&", 1, "a", "0000")]),
        3: (0, "a", "little small", [("!", 1, "a", "0101")]),
    },
    "adv": {1: (2, "r", "a_lot much", [])},
}


def wordnet_files():
    files = {}
    for pos, synsets in _SYNSETS.items():
        data, offsets_of = ["  1 A miniature of WordNet"], {}
        for offset, (topic, kind, words, pointers) in synsets.items():
            words = words.split()
            fields = [f"{offset:08} {topic:02} {kind} {len(words):02x}", *(f"{word} 0" for word in words)]
            fields += [f"{len(pointers):03}", *(f"{mark} {to:08} {part} {ends}" for mark, to, part, ends in pointers)]
            data.append(" ".join(fields) + " | a definition")
            for word in words:
                offsets_of.setdefault(word.partition("(")[0].lower(), []).append(f"{offset:08}")
        index = [f"{word} {pos[0]} {len(all)} 0 {len(all)} 0 {' '.join(all)}" for word, all in offsets_of.items()]
        files[f"data.{pos}"] = "\n".join(data) + "\n"
        files[f"index.{pos}"] = "\n".join([data[0], *sorted(index)]) + "\n"
    return files
