"""The options of the top-level command."""

from snaptui import __version__


def test_version_option_prints_the_package_version(project):
    assert project.run("--version").stdout == f"snaptui {__version__}\n"


def test_shell_completion_suggests_commands(project):
    env = {"_SNAPTUI_COMPLETE": "bash_complete", "COMP_WORDS": "snaptui che", "COMP_CWORD": "1"}
    assert project.run(env=env).stdout == "plain,check\n"
