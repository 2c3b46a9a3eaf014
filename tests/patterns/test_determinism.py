"""A pattern's id must hold on another machine."""

import random
import shutil


def test_pattern_ids_depend_on_neither_the_hash_seed_nor_the_cache(project):
    generator, old, new = random.Random(1), {}, {}
    for index in range(60):
        keys = generator.sample("abcdefgh", generator.randint(1, 4))
        old[f"snapshots/{index}.txt"] = "".join(f"{key}: 1\n" for key in sorted(keys))
        new[f"snapshots/{index}.txt"] = "".join(f"{key}: {generator.choice('1222223')}\n" for key in sorted(keys))
    project.commit_and_modify(old, new)
    reports = [project.check(env={"PYTHONHASHSEED": "1"}), project.check(env={"PYTHONHASHSEED": "2"})]
    shutil.rmtree(project.root / ".git/snaptui")
    reports.append(project.check(env={"PYTHONHASHSEED": "3"}))
    assert len({change["group"] for change in reports[0]}) > 10
    assert reports[0] == reports[1] == reports[2]
