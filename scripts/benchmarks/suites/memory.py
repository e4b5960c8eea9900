"""What a further worker costs in memory, jobs four times a rank's budget, and set-up on virtual workers."""

import json
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from ..bench import Bench
from ..cascades import Samples, write_samples
from ..errors import BenchError
from ..markdown import number, paragraph, table
from ..options import ROOT
from ..peers import tables
from ..peers.traincascade import write_pgm
from ..process import execute, mpirun
from ..runs import Run

WORKERS = 16
HOSTS = 8
BUDGET_MIB = 112
PHOTO_SIDE = 1000
# Each rank gets a host name of its own, so that none shares memory.
OWN_HOST = ["unshare", "--uts", "sh", "-c", 'hostname "host$OMPI_COMM_WORLD_RANK" && exec "$@"', "sh"]


def summed_pss_mib(program: Path) -> float:
    """The proportional set size of all processes of the program, which counts shared pages once."""
    kib = 0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):  # The process may end at any moment.
            if (process / "exe").readlink() == program:
                kib += int((process / "smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return kib / 1024


def peak_pss_mib(bench: Bench, workers: int, words: Sequence[object]) -> float:
    samples, ended = [0.0], threading.Event()

    def sample() -> None:
        while not ended.wait(0.1):
            samples.append(summed_pss_mib(bench.options.gridboost))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        execute([*mpirun(workers + 1), bench.options.gridboost, *words])
    finally:
        ended.set()
        sampler.join()
    return max(samples)


def further_workers(bench: Bench, jobs: dict[str, list[object]]) -> None:
    many, lines = 2 if bench.options.quick else WORKERS, []
    for name, words in jobs.items():
        one, all_ = (peak_pss_mib(bench, workers, words) for workers in (1, many))
        lines.append([name, number(one), number(all_), number((all_ - one) / (many - 1))])
    paragraph("The peak of the ranks' summed PSS on one host, in MiB. The target is 25 for a further worker.")
    table(["Job", "1 worker", f"{many} workers", "A further worker"], lines)


def within_budget(bench: Bench, name: str, words: list[object], out: Path, product: Path) -> list[object]:
    """Trains alone, and then on emulated hosts with the budget. The words end where the output is named."""
    report = bench.scratch / "run.json"
    execute([bench.options.gridboost, *words, out])
    expected = product.read_bytes()
    for stale in out.iterdir() if out.is_dir() else [out]:
        stale.unlink()
    flags = [f"--memory={BUDGET_MIB}MiB", f"--report={report}"]
    process = execute([*mpirun(HOSTS), *OWN_HOST, bench.options.gridboost, *words, out, *flags])
    if product.read_bytes() != expected:
        raise BenchError(f"{name}: the result on {HOSTS} hosts is not that of one process")
    record = json.loads(report.read_text())
    peaks = [record["master"]["peak_memory"], max(worker["peak_memory"] for worker in record["workers"])]
    return [name, *(number(peak / 2**20) for peak in peaks), number(process.wall_s)]


def write_photos(bench: Bench, folder: Path, count: int) -> None:
    """Each is a mosaic of randomly chosen negatives."""
    negatives, random = bench.data.images[bench.data.labels == 0], np.random.default_rng(count)
    side = PHOTO_SIDE // negatives.shape[1] + 1
    folder.mkdir()
    for index in range(count):
        mosaic = negatives[random.integers(len(negatives), size=(side, side))].swapaxes(1, 2)
        pixels = mosaic.reshape(side * negatives.shape[1], -1)[:PHOTO_SIDE, :PHOTO_SIDE]
        write_pgm(folder / f"{index}.pgm", np.ascontiguousarray(pixels))


def beyond_budget(bench: Bench, training: list[object], samples: Samples) -> None:
    if os.geteuid() != 0:
        paragraph("Skipped: emulated hosts, which need root.")
        return
    photos, detector, model = (bench.scratch / name for name in ("photos", "detector", "model.json"))
    count = 3 if bench.options.quick else 4 * BUDGET_MIB * 2**20 // PHOTO_SIDE**2 + 1
    write_photos(bench, photos, count)
    sizes = ["--stages=1", "--negatives=100"] if bench.options.quick else ["--stages=4", "--negatives=2000"]
    cascade = ["cascade", "--pos", samples.vec, "--neg", photos, "--features=lbp", *sizes, "--out"]
    lines = [
        within_budget(bench, "The table", [*training, "--out"], model, model),
        within_budget(bench, f"{count} photos of 1 MB", cascade, detector, detector / "cascade.xml"),
    ]
    paragraph(f"{HOSTS} emulated hosts with {BUDGET_MIB} MiB each give the bytes of one process.")
    table(["Job", "Peak of rank 0, MiB", "Largest of a worker, MiB", "Seconds (oversubscribed)"], lines)


def virtual_cascade(bench: Bench, samples: Samples, workers: int) -> Run:
    out, report = bench.scratch / f"virtual-{workers}", bench.scratch / "run.json"
    sizes = ["--stages=1", "--negatives=100"] if bench.options.quick else ["--stages=10"]
    inputs = ["--pos", samples.vec, "--neg", samples.backgrounds, *sizes, "--out", out, "--report", report]
    cluster = [f"--virtual-workers={workers}", f"--platform={ROOT / 'hostfiles/infiniband.json'}"]
    process = execute([bench.options.gridboost, "cascade", *inputs, *cluster])
    return Run(json.loads(report.read_text()), process)


def simulated(bench: Bench, samples: Samples) -> None:
    few, many = (2, 4) if bench.options.quick else (16, 256)
    train = partial(bench.train, rounds=4, platform=ROOT / "hostfiles/infiniband.json")
    setups = bench.interleave({f"set-up on {n}": partial(train, virtual_workers=n) for n in (few, many)})
    lines = [[name, number(min(r.record["setup_s"] for r in runs))] for name, runs in setups.items()]
    for workers in (1, many):
        result = bench.once(f"cascade on {workers}", partial(virtual_cascade, bench, samples, workers))
        lines.append([f"all rounds of a Haar cascade on {workers}", number(sum(result.seconds))])
    table(["Simulated on virtual workers", "Seconds"], lines)


def run(bench: Bench) -> None:
    rows, columns = (60, 500) if bench.options.quick else (1000, 60_000)
    path, data, samples = bench.scratch / "table.csv", bench.data, write_samples(bench, "memory")
    tables.write(path, rows, columns)
    common = ["--threads=1", f"--rounds={bench.rounds(30)}"]
    on_images = ["train", "--data", data.images_file, "--labels", data.labels_file, "--features=paper"]
    on_table: list[object] = ["train", "--data", path, "--target=label", *common]
    out = ["--out", bench.scratch / "model.json"]
    jobs = {"The images": [*on_images, *common, *out], f"{rows:,} x {columns:,}": [*on_table, *out]}
    further_workers(bench, jobs)
    beyond_budget(bench, on_table, samples)
    simulated(bench, samples)
