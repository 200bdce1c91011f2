import io
import os
import sys
from base64 import b64decode
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw
from sklearn.metrics import roc_auc_score

import nestfinder
from nestfinder import progress
from nestfinder.analysis.triage import lookalikes, pictures
from nestfinder.analysis.triage.encoder import Encoder
from nestfinder.api.triage import triage_queue


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "photos").mkdir()
    for colour in ("red", "blue"):
        Image.new("RGB", (60, 40), colour).save(path / f"{colour}.jpg")
    return path


@pytest.fixture
def toy(folder, tmp_path, monkeypatch):
    """Options for a stand-in model, to which red is velutina, blue a bee, and green neither."""
    embedded = []

    def embed_photo(self, picture):
        embedded.append(picture)
        return np.asarray(picture).mean(axis=(0, 1)) / 255

    def embed_captions(self, texts):
        hornet = "velutina" in " ".join(texts) or texts == lookalikes.MARKS["Vespa velutina"]
        return np.array([4.0 * hornet, 0, 8.0 * ("honey bee" in texts[0])])

    monkeypatch.setattr(Encoder, "_embed_photo", embed_photo)
    monkeypatch.setattr(Encoder, "_embed_captions", embed_captions)
    (model := tmp_path / "model").mkdir()

    def run(table, **options):
        return triage_queue(table, **{"photos": folder, "photo_model": model} | options)

    run.embedded, run.model = embedded, model
    return run


@pytest.fixture
def asking(reports, outbreak):
    """Open reports from one garden, with these ids and photo cells."""
    return lambda cells: reports(
        *outbreak, *((name, "unverified", 3, 0, {"photo": cell}) for name, cell in cells.items())
    )


def scores(queue):
    return queue.table.set_index("id")["photo_score"]


def test_a_photo_moves_the_probability_and_the_order(toy, asking):
    table = asking(
        {"bee": "blue.jpg", "none": None, "hornet": "red.jpg", "both": "blue.jpg; red.jpg"}
    )
    queue = toy(table).table.set_index("id")
    plain = nestfinder.triage(table)["probability"][0]
    assert list(queue.index) == ["hornet", "both", "none", "bee"]
    assert queue["probability"]["hornet"] > plain > queue["probability"]["bee"] > plain / 50
    assert queue["probability"]["none"] == plain and np.isnan(queue["photo_score"]["none"])
    assert "photo looks like the species" in queue["reason"]["hornet"]
    assert "photo looks like something else" in queue["reason"]["bee"]


def test_a_score_does_not_depend_on_the_other_photos(toy, asking):
    alone = scores(toy(asking({"a": "red.jpg"})))["a"]
    assert scores(toy(asking({"a": "red.jpg", "b": "blue.jpg"})))["a"] == pytest.approx(alone)


def test_embeddings_are_cached_by_content_and_model_outside_the_folder(toy, asking, folder):
    table = asking({"a": "red.jpg", "b": "blue.jpg"})
    first = scores(toy(table))
    assert scores(toy(table)).equals(first) and len(toy.embedded) == 2
    assert sorted(path.name for path in folder.iterdir()) == ["blue.jpg", "red.jpg"]
    (folder / "red.jpg").write_bytes((folder / "blue.jpg").read_bytes())
    assert scores(toy(table))["a"] == first["b"] and len(toy.embedded) == 2
    (toy.model / "config.json").write_text("{}")
    toy(table)
    assert len(toy.embedded) == 3


def test_a_cache_that_cannot_be_made_costs_only_time(toy, asking, tmp_path):
    (tmp_path / "cache").write_text("a file in the way")
    assert scores(toy(asking({"a": "red.jpg"})))["a"] > 0.9


def test_progress_counts_the_photos(toy, asking):
    told = []
    token = progress.listener.set(lambda *step: told.append(step))
    toy(asking({"a": "red.jpg", "b": "blue.jpg"}))
    progress.listener.reset(token)
    assert ("Looking at the photos", 2, 2) in told


def test_bad_photos_are_listed_and_never_stop_the_run(toy, asking, folder, tmp_path, monkeypatch):
    whole = (folder / "red.jpg").read_bytes()
    for name, content in {"cut.jpg": whole[:200], "empty.png": b"", "clip.MOV": b"moov"}.items():
        (folder / name).write_bytes(content)
    for path in (tmp_path / "private.jpg", folder / "a" / "same.jpg", folder / "b" / "same.jpg"):
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(whole)
    (folder / "link.jpg").symlink_to(tmp_path / "private.jpg")
    Image.new("1", (2000, 2000)).save(folder / "huge.png")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1_000_000)
    (folder / "vast.jpg").write_bytes(whole + bytes(20_000))
    monkeypatch.setattr(pictures, "MOST_BYTES", 20_000)
    problems = {
        "vast.jpg": "too large",
        "cut.jpg": "damaged, or not a photo",
        "empty.png": "damaged, or not a photo",
        "clip.MOV": "a video",
        "huge.png": "too many pixels",
        "same.jpg": "several files have this name",
        "gone.jpg": "not in the photos folder",
        "c/same.jpg": "not in the photos folder",
        "link.jpg": "not in the photos folder",
        str(tmp_path / "private.jpg"): "not in the photos folder",
        "../private.jpg": "outside the photos folder",
        "ring 0470 123456": "not in the photos folder",
    }
    queue = toy(asking({f"p{at}": name for at, name in enumerate(problems)}))
    assert scores(queue).isna().all() and not toy.embedded
    listed = pd.read_csv(queue.save(tmp_path / "out")[-1])
    assert listed["problem"].tolist() == list(problems.values())
    assert listed["id"].tolist() == [f"p{at}" for at in range(len(problems))]
    assert listed["photo"].tolist()[-3:] == ["private.jpg", "private.jpg", "(not a file name)"]
    assert "could not be used: 12" in str(queue)


@pytest.mark.parametrize(
    "name",
    [
        "2024/été, 1.jpg",
        "ÉTÉ, 1.JPG",
        r"C:\export\2024\été, 1.jpg",
        "./2024/e\u0301te\u0301, 1.jpg",
    ],
)
def test_names_are_found_as_other_computers_write_them(toy, asking, folder, name):
    (folder / "2024").mkdir()
    (folder / "red.jpg").rename(folder / "2024" / "été, 1.jpg")
    assert scores(toy(asking({"a": name})))["a"] > 0.9


@pytest.mark.parametrize("suffix", ["png", "webp", "heic", "tiff", "gif", "bmp"])
def test_formats_that_people_send(folder, suffix):
    pictures.decode((folder / "red.jpg").read_bytes())  # Pillow then knows HEIC.
    Image.new("RGB", (3000, 64), "red").save(path := folder / f"wide.{suffix}")
    picture = pictures.decode(path.read_bytes())
    assert picture.width == 1024 and picture.getpixel((5, 5)) == pytest.approx((255, 0, 0), abs=6)


@pytest.mark.parametrize(
    ("mode", "value", "seen"), [("RGBA", (0, 0, 0, 0), 255), ("I;16", 32896, 128), ("L", 9, 9)]
)
def test_transparent_deep_and_grey_pictures_look_as_in_a_viewer(mode, value, seen):
    Image.new(mode, (8, 8), value).save(saved := io.BytesIO(), "PNG")
    assert pictures.decode(saved.getvalue()).getpixel((0, 0)) == (seen,) * 3


def test_thumbnails_come_only_on_request_upright_and_bare(toy, asking, folder, tmp_path, open_page):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "the owner's name"
    Image.new("RGB", (600, 400), "red").save(
        folder / "a.jpg", exif=exif, comment="the owner's street"
    )
    table = asking({"a": "a.jpg"})
    assert "data:image/jpeg" not in toy(table).save(tmp_path / "out")[0].read_text("utf-8")
    page = open_page(toy(table, thumbnails=True).save(tmp_path / "out")[0])
    content = b64decode(page.get_attribute(".queue img", "src").split(",")[1])
    small = Image.open(io.BytesIO(content))
    assert small.size == (160, 240) and not small.getexif() and b"owner" not in content


@pytest.mark.parametrize("named", [True, False])
def test_an_arcgis_attachment_table(toy, asking, folder, named):
    for number, colour in enumerate(["red", "blue"], start=1):
        (folder / f"{colour}.jpg").rename(folder / f"ATT{number}_photo.jpg")
    columns = {"ATTACHMENTID": [1, 2], "GLOBALID": ["{B-2}", "{A-1}"], "ATT_NAME": "photo.jpg"}
    pd.DataFrame(columns | {"REL_GLOBALID": ["a-1", "b-2"]}).to_excel(folder / "attach.xlsx")
    (folder / "other.csv").write_text("a,b\n1,2\n")
    table = asking({"{A-1}": None, "{B-2}": None}).drop(columns="photo")
    found = scores(toy(table, attachments=folder / "attach.xlsx" if named else None))
    assert found["{A-1}"] > 0.9 > 0.1 > found["{B-2}"]


def test_verdicts_teach_what_the_captions_miss(toy, reports, folder):
    """Here the hornets are the greener photos, which the stand-in model cannot know."""

    def table(count):
        rows = []
        for status, name, green in [("confirmed", 1, 200), ("rejected", 1, 50)] * count + [
            ("unverified", "hornet", 200),
            ("unverified", "other", 50),
        ]:
            Image.new("RGB", (8, 8), (99, green + len(rows), 99)).save(folder / f"{len(rows)}.png")
            rows.append((name, status, 0, 0, {"photo": f"{len(rows)}.png"}))
        return reports(*rows)

    few = scores(toy(table(9)))
    assert few["hornet"] == pytest.approx(few["other"]) and len(toy.embedded) == 2
    queue = toy(table(10))
    assert scores(queue)["hornet"] > 0.9 > 0.1 > scores(queue)["other"]
    assert "10 confirmed and 10 rejected" in str(queue)


def test_a_photo_of_a_nest_does_not_count_against_it(toy, reports):
    queue = toy(reports(("a", "unverified", 0, 0, {"kind": "nest", "photo": "blue.jpg"})))
    assert scores(queue).isna().all() and "nest" in queue.photos.problems["problem"].item()


def test_mistakes_name_their_remedy(toy, asking, folder, tmp_path, monkeypatch):
    table = asking({"a": "red.jpg"})
    bare = table.drop(columns="photo")
    (tmp_path / "ids.csv").write_text("id,filename\nunknown,red.jpg\n")
    (tmp_path / "odd.csv").write_text("a,b\n1,2\n")
    for source, options, remedy in [
        (table, {"photos": folder / "red.jpg"}, "not a folder"),
        (table, {"photos": None, "thumbnails": True}, "Add --photos"),
        (table.drop(columns="species"), {}, "Give --species"),
        (bare, {}, "No report names a photo"),
        (bare, {"attachments": tmp_path / "ids.csv"}, "--column id="),
        (bare, {"attachments": tmp_path / "odd.csv"}, "Head them id and filename"),
        (bare, {"attachments": tmp_path / "none.csv"}, "none.csv"),
    ]:
        with pytest.raises(nestfinder.NestfinderError, match=remedy):
            toy(source, **options)
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(nestfinder.MissingExtraError, match=r"\[photos\]"):
        toy(table, photo_model=None)


@pytest.fixture
def torch(private_cache, tmp_path_factory, monkeypatch):
    """The real model needs torch. Without it the test is skipped, except in CI."""
    if not find_spec("torch"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the extra `photos`")
    # The captions take longest, so these tests share them.
    monkeypatch.setattr("platformdirs.user_cache_path", tmp_path_factory.getbasetemp().joinpath)


def test_the_real_model_on_drawn_pictures(torch, asking, folder, capfd):
    """It reads, so a label is a picture whose right answer needs nobody's photo."""
    for name, words in {"hornet": "Asian hornet\nVespa velutina", "bee": "honey bee\nApis"}.items():
        picture = Image.new("RGB", (400, 400), "white")
        ImageDraw.Draw(picture).text((200, 200), words, "black", anchor="mm", font_size=40)
        picture.save(folder / f"{name}.png")
    Image.new("RGB", (3, 1)).save(folder / "tiny.png")
    table = asking({name: f"{name}.png" for name in ("hornet", "bee", "tiny")})
    found = scores(triage_queue(table, photos=folder))
    assert found["hornet"] > 0.8 > 0.2 > found["bee"] and 0 < found["tiny"] < 0.8
    assert capfd.readouterr() == ("", "")


def test_the_real_model_on_real_photos(torch, shared, asking):
    labels = pd.read_csv(shared / "photos" / "labels.csv").groupby("label").head(4)
    labels = labels[labels["label"].isin(["mandarinia", "other"])].set_index("file")["label"]
    table = asking({name: name for name in labels.index}).assign(species="mandarinia")
    found = scores(triage_queue(table, photos=shared / "photos"))
    assert roc_auc_score(labels == "mandarinia", found[labels.index]) > 0.9


def test_a_folder_without_a_model_is_refused(torch, asking, folder):
    with pytest.raises(nestfinder.OptionError, match="cannot be loaded"):
        triage_queue(asking({"a": "red.jpg"}), photos=folder, photo_model=folder)
