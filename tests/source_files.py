"""Files of references and zips of class folders, as their programs write them."""

import io
import zipfile

TEXTS = ["Moss on roofs. It keeps them cool. It holds rain.", "Ferns in caves. They need little light."]
RIS = (
    "TY  - JOUR\nID  - 1\nTI  - Moss on roofs.\nAU  - Moor, A.\nAU  - Fen, B.\nAB  - It keeps them cool.\n"
    "AB  - It holds rain.\nKW  - moss\nroofs\nSN  - 1111-2222\nSN  - 3333-4444\nZZ  - other\n"
    'UR  - https://a.example/1;2-x; https://b.example\nN1  - RAYYAN-INCLUSION: {"Ann"=>"Included"}\nER  - \n\n'
    "TY  - BOOK\nT1  - Ferns in caves.\nN2  - They need\nlittle light.\nN1  - ASReview_not_seen\nER  - \n"
)
PUBMED = (
    "PMID- 11\nOWN - NLM\nDP  - 2020 May\nTI  - Moss on\n      roofs.\nAB  - It keeps them cool.\n"
    "      It holds rain.\nFAU - Moor, Ada\nAU  - Moor A\nAID - 10.1/moss [doi]\nSO  - Bryol. 2020.\n\n"
    "PMID- 12\nBTI - Ferns in caves.\nAB  - They need little light.\nSO  - Pterid. 2021.\n"
)
WEB_OF_SCIENCE = (
    "FN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAF Moor, Ada\n   Fen, Bo\nTI Moss on\n   roofs.\n"
    "AB It keeps them cool.\n   It holds rain.\nPY 2020\nDI 10.1/moss\nTC 4\nER\n\n"
    "PT B\nTI Ferns in caves.\nAB They need little light.\nER\n\nEF\n"
)
REFERENCES = {"ris": RIS, "pubmed": PUBMED, "web-of-science": WEB_OF_SCIENCE}


def ris(*notes_of_each):
    """Return a reference for each list of notes."""
    return "".join(
        f"TY  - JOUR\nTI  - Study {number}\nAB  - Its abstract.\n" + "".join(f"N1  - {n}\n" for n in notes) + "ER  - \n"
        for number, notes in enumerate(notes_of_each)
    )


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return packed.getvalue()


SAMPLES = {name: content.encode() for name, content in REFERENCES.items()} | {
    "decisions": ris(['Entropick decision: {"annotations": [{"annotator": "a", "label": "b"}]}'], []).encode(),
    "class-folders": zipped({"set/train/a/1.txt": "one", "set/test/b/2.txt": "deux é".encode("cp1252")}),
    "zipped-table": zipped({"rows.csv": "text,label\none,a\n"}, zipfile.ZIP_STORED),
}


def damaged(content, generator):
    """Return the file with a few of its bytes changed, cut out, doubled or cut off."""
    content = bytearray(content)
    for _ in range(generator.randint(1, 3)):
        start = generator.randrange(len(content) + 1)
        end = start + generator.choice([1, 4, 20, len(content)])
        old = content[start:end]
        content[start:end] = generator.choice([b"", old * 2, generator.randbytes(len(old)), b"\xff" * len(old)])
    return bytes(content)
