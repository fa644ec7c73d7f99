import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from support.posix import feature_needed_by
from support.projects import Project

# `--hypothesis-profile fuzz` turns the seeded property tests into fuzzers that run until they are stopped.
_patient = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("seeded", derandomize=True, max_examples=60, **_patient)
# A fuzzer reports its first failure at once. If it were stopped while it simplified one, it would seem to have passed.
settings.register_profile("fuzz", max_examples=10**8, phases=[Phase.generate], report_multiple_bugs=False, **_patient)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if os.name == "nt" and (feature := feature_needed_by(item)):
        pytest.skip(f"needs {feature}")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test sees the user's index, log or git settings."""
    home = tmp_path_factory.mktemp("daypack-home")
    monkeypatch.setenv("DAYPACK_HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return home


@pytest.fixture
def make_project(tmp_path):
    made = []

    def make(files=(), *, git=True, root=None):
        project = Project(Path(root or tmp_path / f"project{len(made)}"))
        made.append(project)
        if git:
            project.git("init", "-q", "-b", "main")
        return project.write(dict(files))

    yield make
    for project in made:
        project.session.__exit__(None, None, None)
