import subprocess
import sys

import msgspec
import pytest
from hypothesis import strategies as st

from generators.families import Family, load_families
from repro.fuzz.generator_worker import GeneratorWorker
from repro.isolate.fleet import Fleet
from repro.model.case import Case, Draw
from repro.model.workloads import Conv2d

# It has imported far more of a checkout than the generator's worker has.
IN_THE_COMMAND = """
import pathlib, sys, msgspec, repro.cli.fuzz, repro.triage.rules.machine, repro.report.writing
from generators.families import load_families
from generators.drawing import draw_batch, hypothesis_home
with hypothesis_home(pathlib.Path(sys.argv[1])):
    sys.stdout.buffer.write(msgspec.json.encode([draw_batch(*load_families(["tiled"]), n) for n in range(6)]))
"""


@pytest.fixture
def generator(tmp_path):
    fleet = Fleet(tmp_path)
    yield GeneratorWorker(fleet)
    fleet.close()


def test_the_command_draws_a_workers_batch_again_to_shrink_it(generator, tmp_path):
    again = subprocess.run([sys.executable, "-c", IN_THE_COMMAND, tmp_path], capture_output=True, check=True)
    (tiled,) = load_families(["tiled"])
    assert [generator.batch(tiled, n) for n in range(6)] == msgspec.json.decode(
        again.stdout, type=list[list[Draw]]
    )


def test_a_users_family_is_drawn_where_it_was_loaded(generator):
    case = Case(Conv2d(1, 1, 1, (1, 1), (1, 1)))
    assert generator.batch(Family("mine", lambda batch: st.just(case)), 1) == [Draw(case)]
