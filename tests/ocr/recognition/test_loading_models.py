import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
import yaml

from ocr.recognition import cache, runtime
from ocr.recognition.cache import ModelCache
from ocr.recognition.models import dictionaries, locate
from ocr.recognition.paddle import PaddleEngine
from tasks.events import Problem
from tests.drawing import page

TEXT = "Net weight 500克"


def read(engine):
    return [line.text for line in engine.recognise(page(TEXT)).lines]


def refusal(**options):
    with pytest.raises(Problem) as caught:
        PaddleEngine(cores=1, **options)
    return caught.value


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    """The models as PaddlePaddle publishes them: a folder each, and no characters inside."""
    folder, shipped = tmp_path_factory.mktemp("export"), locate("")
    (folder / "v6_det").mkdir()
    (folder / "v6_rec").mkdir()
    shutil.copy(shipped.detector, folder / "v6_det/inference.onnx")
    model = onnx.load(shipped.recogniser)
    characters = model.metadata_props.pop().value.removesuffix("\n").split("\n")
    onnx.save(model, folder / "v6_rec/inference.onnx")
    return folder, characters


@pytest.fixture
def folder(export, tmp_path):
    return shutil.copytree(export[0], tmp_path / "models")


def test_characters_come_from_inference_yml(folder, export, model_cache):
    settings = {"PostProcess": {"character_dict": export[1]}}
    (folder / "v6_rec/inference.yml").write_text(
        yaml.safe_dump(settings, allow_unicode=True), "utf-8"
    )

    assert read(PaddleEngine(models=str(folder), cache=model_cache, cores=1)) == [TEXT]


def test_characters_come_from_a_dictionary_saved_on_windows(folder, export, model_cache, paddle):
    (folder / "v6_rec/LICENSE.txt").write_text("Apache\n")
    (folder / "v6_rec/keys.txt").write_text("\n".join(export[1]), "utf-8-sig", newline="\r\n")

    engine = PaddleEngine(models=str(folder), cache=model_cache, cores=1)

    assert read(engine) == [TEXT]
    assert engine.fingerprint != paddle.fingerprint


def test_bare_digits_and_signs_in_inference_yml_stay_characters(tmp_path):
    (tmp_path / "inference.yml").write_text("PostProcess:\n  character_dict: [1, ~, =, y]")
    (tmp_path / "other.yml").write_text("name: something else")

    assert list(dictionaries(tmp_path / "inference.onnx")) == [["1", "~", "=", "y"]]


def test_a_dictionary_of_another_model_is_refused(folder, model_cache):
    (folder / "v6_rec/keys.txt").write_text("a\nb\nc\n")

    assert "no list of characters fits" in str(refusal(models=str(folder), cache=model_cache))


def test_a_folder_without_a_detector_is_refused(folder, model_cache):
    shutil.rmtree(folder / "v6_det")

    assert "0 ONNX files with “det”" in str(refusal(models=str(folder), cache=model_cache))


def test_a_damaged_model_is_named_and_leaves_nothing_in_the_cache(folder, model_cache, paddle):
    (damaged := folder / "v6_det/inference.onnx").write_text("version https://git-lfs")
    before = set(model_cache.iterdir())

    problem = refusal(models=str(folder), cache=model_cache)

    assert problem.code == "ocr_models_unusable"
    assert str(damaged) in str(problem)
    assert set(model_cache.iterdir()) == before


def test_a_model_in_the_wrong_role_is_refused(folder, model_cache):
    shutil.copy(folder / "v6_rec/inference.onnx", folder / "v6_det/inference.onnx")

    assert "not a PP-OCR detector" in str(refusal(models=str(folder), cache=model_cache))


def test_a_missing_folder_is_refused(tmp_path):
    assert refusal(models=str(tmp_path / "gone"), cache=tmp_path).code == "ocr_models_missing"


def test_a_repository_in_the_hub_cache_loads_offline(folder, tmp_path, monkeypatch):
    repository, commit = tmp_path / "hub/models--example--ocr", "0" * 40
    shutil.copytree(folder, repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)

    assert locate("example/ocr").detector.parent == repository / "snapshots" / commit / "v6_det"


def test_a_later_start_writes_nothing_and_imports_no_model_tools(paddle, model_cache):
    written = {path: path.stat().st_mtime_ns for path in model_cache.iterdir()}
    program = (
        "import pathlib, sys; from ocr.recognition.paddle import PaddleEngine;"
        "engine = PaddleEngine(models='', cache=pathlib.Path(sys.argv[1]), cores=1);"
        "print(engine.fingerprint, *{'onnx', 'rapidocr'} & set(sys.modules))"
    )

    output = subprocess.check_output([sys.executable, "-c", program, model_cache], text=True)

    assert output.split() == [paddle.fingerprint]
    assert {path: path.stat().st_mtime_ns for path in model_cache.iterdir()} == written


def test_two_first_starts_can_share_a_cache(tmp_path):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(ModelCache.weight_bits, [ModelCache(tmp_path)] * 2)

    assert first == second
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize(("limit", "bits"), [(2**15 - 1, 7), (2**31 - 1, 8)])
def test_weights_lose_a_bit_only_where_sums_of_pairs_saturate(
    model_cache, monkeypatch, limit, bits
):
    def processor(path):
        weights = onnx.numpy_helper.to_array(onnx.load(path).graph.initializer[0]).astype(int)

        def multiply(rows):
            products = rows[:, :, np.newaxis] * weights
            return np.minimum(products[:, ::2] + products[:, 1::2], limit).sum(axis=1)

        return multiply

    monkeypatch.setattr(cache, "Network", processor)

    assert ModelCache(model_cache).weight_bits() == bits


def test_seven_bit_models_cannot_saturate_and_still_read(model_cache, monkeypatch):
    monkeypatch.setattr(ModelCache, "weight_bits", lambda _: 7)

    assert read(PaddleEngine(models="", cache=model_cache, cores=1)) == [TEXT]
    tensors = (t for path in model_cache.glob("*-7bit*") for t in onnx.load(path).graph.initializer)
    weights = [onnx.numpy_helper.to_array(t) for t in tensors if t.data_type == t.INT8]
    assert 2 * 255 * max(np.abs(w.astype(int)).max() for w in weights) < 2**15


def test_cuda_is_given_unquantised_models(tmp_path, monkeypatch):
    monkeypatch.setitem(runtime.PROVIDERS, "cuda", runtime.PROVIDERS["cpu"])

    assert read(PaddleEngine(models="", cache=tmp_path, cores=1, device="cuda")) == [TEXT]
    kinds = {node.op_type for path in tmp_path.iterdir() for node in onnx.load(path).graph.node}
    assert "Conv" in kinds
    assert not kinds & {"QLinearConv", "DynamicQuantizeMatMul"}


def test_cuda_without_its_provider_is_refused(tmp_path, monkeypatch):
    monkeypatch.setitem(runtime.PROVIDERS, "cuda", "AbsentExecutionProvider")

    assert refusal(models="", cache=tmp_path, device="cuda").code == "ocr_device_unavailable"
