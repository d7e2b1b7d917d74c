"""Reading the base from git or a directory."""

import pytest

import reconciler

JOB = "{kind: Job, name: %s, command: x, when: {at: '%s'}}\n"
ICS = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nDTSTART;VALUE=DATE:%s\nEND:VEVENT\nEND:VCALENDAR\n"


@pytest.fixture
def diff(project, monkeypatch):
    monkeypatch.chdir(project.root)
    return lambda base="HEAD", path="definitions": reconciler.diff(path, base, start="2027-03-01", days=3)


def names(found):
    return [(each.name, each.change) for each in found.definitions]


def test_a_base_with_no_definitions_is_empty(project, git, diff):
    git.commit()
    project.write(JOB % ("a", "9:00"))
    (project.root / "empty").mkdir()
    for found in (diff(), diff("empty")):
        assert names(found) == [("a", "added")]
        assert [run.change for run in found.runs] == ["added"] * 3


def test_only_the_path_is_read_and_it_may_be_a_file_or_the_top(project, git, diff):
    project.write(JOB % ("a", "9:00"), "ops/déf s/a.yaml")
    project.write(JOB % ("b", "9:00"), "ops/déf s/b.YML")
    project.write("not: ours", "ops/déf s/.github/ci.yaml")
    git.commit()
    project.write(JOB % ("a", "9:30"), "ops/déf s/a.yaml")
    for path in ("ops/déf s", "ops/déf s/a.yaml", "."):
        assert names(diff(path=path)) == [("a", "changed")]


def test_a_ref_can_name_where_the_definitions_were(project, git, diff):
    project.write(JOB % ("a", "9:00"), "old/a.yaml")
    git.commit()
    git("mv", "old", "definitions")
    assert names(diff("HEAD:old")) == []
    with pytest.raises(reconciler.ReconcilerError, match="no definitions at 'HEAD:odl'"):
        diff("HEAD:odl")


def test_an_ics_file_is_read_from_the_commit(project, git, diff):
    project.write("{kind: Job, name: a, command: x, when: {days: {ics: days/x.ics}, at: '9:00'}}")
    project.write(ICS % "20270301", "definitions/days/x.ics")
    git.commit()
    project.write(ICS % "20270302", "definitions/days/x.ics")
    [run] = diff().runs
    assert (run.change, str(run.date_before), str(run.date)) == ("moved", "2027-03-01", "2027-03-02")
    assert run.causes == ("File/days/x.ics",)


def test_links_and_submodules_are_followed_as_on_disk(project, git, diff):
    project.write(JOB % ("a", "9:00"), "common/a.yaml")
    project.write(JOB % ("b", "9:00"), "b.yaml")
    inner = project.write(JOB % ("c", "9:00"), "definitions/team/c.yaml").parent
    for name, target in (("common", "../common"), ("b.yaml", "../b.yaml"), ("again", ".")):
        (project.root / "definitions" / name).symlink_to(target)
    git("init", cwd=inner)
    git.commit(inner)
    git.commit()
    assert names(diff()) == []
    project.write(JOB % ("a", "9:30"), "common/a.yaml")
    project.write(JOB % ("c", "9:30"), "definitions/team/c.yaml")
    assert names(diff()) == [("a", "changed"), ("c", "changed")]


def test_a_link_out_of_the_repository_is_not_taken_for_nothing(project, git, diff, tmp_path_factory):
    project.write(JOB % ("a", "9:00"))
    (project.root / "definitions/more").symlink_to(tmp_path_factory.mktemp("outside"))
    git.commit()
    with pytest.raises(reconciler.ReconcilerError, match="'definitions/more' links to something"):
        diff()


def test_no_filter_of_the_repository_runs(project, git, diff):
    project.write(JOB % ("a", "9:00"))
    project.write("*.yaml filter=x diff=x", ".gitattributes")
    git.commit()
    for key in ("filter.x.smudge", "filter.x.clean", "diff.x.textconv"):
        git("config", key, "touch ran; cat")
    assert names(diff()) == []
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(
    ("base", "message"),
    [
        ("mian", "'mian' is not a directory, and git knows no such commit"),
        ("--all", "git knows no such commit"),
        ("main", "both a git ref and a path"),
        ("HEAD", r"cannot compare with 'HEAD'.*\nHEAD:definitions/jobs.yaml:1:"),
    ],
)
def test_a_bad_base_is_explained(project, git, diff, base, message):
    project.write(JOB % ("a", "noon"))
    git.commit()
    project.write(JOB % ("a", "12:00"))
    (project.root / "main").mkdir()
    with pytest.raises(reconciler.ReconcilerError, match=message):
        diff(base)


def test_both_sides_are_read_for_the_environment(project, git):
    text = "".join(
        f"---\nkind: Job\nname: a\nenvironments: {env}\ncommand: {env}-1\n" for env in ("dev", "prod")
    )
    project.write(text)
    git.commit()
    project.write(text.replace("dev-1", "dev-2"))
    project.cli("diff", "--base", "HEAD", "--exit-code", "--env", "prod")
    assert "dev-1 -> dev-2" in project.cli("diff", "--base", "HEAD", "--env", "dev").stdout
    assert "did you mean 'prod'" in project.cli("diff", "--base", "HEAD", "--env", "prd").stderr
    assert "choose one of dev, prod" in project.cli("diff", "--base", "HEAD", code=1).stderr
