import json

from running import BIN, run, skytune


def test_every_value_worth_sweeping_has_a_benchmark_that_runs():
    knobs = json.loads(skytune("knobs", "match", "--json").stdout)["workloads"][0]["knobs"]
    # Those from this one on are of the job, not of its kernels.
    knobs = knobs[: [knob["name"] for knob in knobs].index("checkpoint_batch")]
    expected = {f"{knob['name']}={value}" for knob in knobs for value in knob["sweep"]}
    listed = run([BIN / "skytune-kernels", "--benchmark_list_tests"]).stdout.split()
    assert {name.split("/")[1] for name in listed} == expected

    options = [
        "--benchmark_filter=pixelizer|distance",
        "--benchmark_min_time=1x",
        "--benchmark_format=json",
    ]
    cases = json.loads(run([BIN / "skytune-kernels", *options]).stdout)["benchmarks"]
    assert len(cases) == 5
    assert all(case["items_per_second"] > 0 for case in cases)
