import csv

from tests.ocr.formats.samples import read, refusal


def squeezed(text):
    return "".join(text.split()).casefold()


def test_real_files_give_their_phrases_and_pages(shared_data, engine):
    folder = shared_data / "files"
    faults = []
    with (folder / "manifest.tsv").open(encoding="utf-8") as manifest:
        for row in csv.DictReader(manifest, delimiter="\t"):
            pages = read((folder / row["file"]).read_bytes(), engine, password=row["password"])
            text = squeezed(" ".join(content.text for content in pages))
            missing = [p for p in row["phrases"].split("|") if squeezed(p) not in text]
            if missing or len(pages) != int(row["pages"]):
                faults.append((row["file"], len(pages), missing))
    assert faults == []


def test_a_cut_off_heic_photo_is_damaged(shared_data):
    data = (shared_data / "files" / "simple.heic").read_bytes()
    assert refusal(data[: len(data) * 2 // 3]).code == "damaged_file"
