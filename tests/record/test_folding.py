"""Labels with a step number in them."""

from support import Profile, named

LIMIT = 100_000


def test_new_labels_lose_their_numbers_past_the_limit(ks):
    # Views fill the table of labels cheaply.
    events = ["for|1|level 3; /for"]
    events += [f"alloc|Host|64|8|v{i}; free|Host|64|8|v{i}" for i in range(LIMIT)]
    step = "region|step {0}.5; for|1|level 3; /for; for|1|new; /for; /region; section|phase{0}"
    events += [step.format(i) for i in range(2000)]
    events += ["alloc|Host|64|1000|v1234567"]
    ks.replay(";".join(events), "--tools=profile")
    profile = Profile()
    calls = profile.calls()
    assert calls["level 3"] == 1
    assert calls["step #.#"] == calls["step #.# > level 3"] == calls["step #.# > new"] == 2000
    assert not [path for path in calls if "1999" in path]
    assert [holder["name"] for holder in profile.space("Host")["at_peak"]] == ["v#"]
    assert profile.warnings()["labels-folded", "step #.#"] == 2000
    assert profile.warnings()["labels-folded", "v#"] < 200  # the others kept their numbers
    title = named(ks.answers()["findings"], "numbered-labels", "code")["title"]
    assert "'step #.#'" in title or "'phase#'" in title
