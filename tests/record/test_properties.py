"""What holds for any run, tried on seeded random events from several threads."""

import json
import random
import re
from collections import Counter, defaultdict, namedtuple
from pathlib import Path

import pytest
from support import Profile

THREADS, DEEPEST = 4, 4
LABELS = ["a", "ab", "é", 'q"\\', "bad\udcff"]
Event = namedtuple("Event", "thread word label space pointer bytes")


def random_events(seed, count):
    """Well nested on each thread. A block is freed by any thread, and its address is reused."""
    draw, events, live = random.Random(seed), [], {}
    stacks = [[] for _ in range(THREADS)]
    for _ in range(count):
        thread, choice, label = draw.randrange(THREADS), draw.random(), draw.choice(LABELS)
        block, size = (draw.choice(["Host", "Cuda"]), draw.randrange(1, 30)), draw.randrange(1, 999)
        stack = stacks[thread]
        if choice < 0.2 and block in live:
            word, (label, size) = "free", live.pop(block)
        elif choice < 0.2:
            word, live[block] = "alloc", (label, size)
        elif choice < 0.25:
            word = "mark"
        elif stack and (choice < 0.5 or stack[-1] != "region" or len(stack) == DEEPEST):
            word = f"/{stack.pop()}"
        else:
            word = draw.choice(["region", "region", "for", "reduce", "copy"])
            stack.append(word)
        events.append(Event(thread, word, label, *block, size))
    for thread, stack in enumerate(stacks):
        events += [Event(thread, f"/{word}", "-", "-", 0, 0) for word in reversed(stack)]
    return events


class Model:
    """What a profile must say, worked out the slow way. A path is a tuple of (kind, name)."""

    def __init__(self, events):
        self.figures = defaultdict(Counter)  # by path
        self.totals = defaultdict(Counter)  # by space
        self.live = defaultdict(dict)
        self.at_peak = {}
        stacks = [()] * THREADS
        for event in events:
            if event.word in ("alloc", "free"):
                self.take_memory(event, stacks[event.thread])
            elif event.word.startswith("/"):
                stacks[event.thread] = stacks[event.thread][:-1]
            else:
                path = self.take_call(event, stacks[event.thread])
                if event.word != "mark":
                    stacks[event.thread] = path

    def take_call(self, event, above):
        side, is_copy = f"{event.label} [{event.space}]", event.word == "copy"
        path = (*above, (event.word, f"{side} <- {side}" if is_copy else event.label))
        self.figures[path].update(calls=1, bytes=event.bytes if is_copy else 0)
        return path

    def take_memory(self, event, path):
        totals, blocks = self.totals[event.space], self.live[event.space]
        if event.word == "alloc":
            blocks[event.pointer] = (event.label, path, event.bytes)
            counted, change = {"allocations": 1, "allocated": event.bytes}, event.bytes
        else:
            del blocks[event.pointer]
            counted, change = {}, -event.bytes
        totals.update(counted, live=change)
        for depth in range(len(path)):
            self.figures[path[: depth + 1]].update(counted, net_bytes=change)
        if totals["live"] > totals["peak"]:
            totals["peak"], self.at_peak[event.space] = totals["live"], held(blocks.values())


def held(blocks):
    sizes = Counter()
    for label, path, size in blocks:
        sizes[label, path] += size
    return sizes


def raw_name(item):
    is_invalid = "name_hex" in item
    return (
        bytes.fromhex(item["name_hex"]).decode(errors="surrogateescape")
        if is_invalid
        else item["name"]
    )


def paths_of(profile):
    paths = {None: ()}
    for index, node in enumerate(profile["nodes"]):
        paths[index] = (*paths[node["parent"]], (node["kind"], raw_name(node)))
    return paths


def held_in(holders, paths):
    return held((raw_name(one), paths[one["node"]], one["bytes"]) for one in holders)


def record(ks, events, *flags):
    text = "".join(" ".join(map(str, event)) + "\n" for event in events)
    ks.run(*flags, ks.program("interleave"), input=text, errors="surrogateescape")
    return Profile()


def counts_in(item, *keys):
    return Counter({key: item.get(key, 0) for key in keys})


# The second and third take the recorder's other paths.
@pytest.mark.parametrize("flag", ["--timing=host", "--timing=fence", "--tools=profile,trace"])
@pytest.mark.parametrize("seed", range(3))
def test_threads_match_the_model(ks, seed, flag):
    events = random_events(seed, 3000)
    profile, model = record(ks, events, flag), Model(events)
    paths = paths_of(profile)
    assert {
        paths[index]: counts_in(node, "calls", "bytes", "allocations", "allocated", "net_bytes")
        for index, node in enumerate(profile["nodes"])
    } == model.figures
    assert len(profile["nodes"]) == len(model.figures)
    for name, totals in model.totals.items():
        space = profile.space(name)
        assert counts_in(space, "allocations", "allocated", "live", "peak") == totals
        assert held_in(space["at_peak"], paths) == model.at_peak[name]
        assert held_in(space["left_live"], paths) == held(model.live[name].values())
    assert profile["warnings"] == []


def write_ranks(ks, seed, count):
    for rank in range(count):
        profile = record(ks, random_events(f"{seed}.{rank}", 300))
        place = {"run_id": "one", "rank_ids": str(rank), "world_size": count}
        Path(f"{rank}.json").write_text(json.dumps(profile | place))
    return [f"{rank}.json" for rank in range(count)]


def merge(ks, files, output):
    ks("report", *files, "--format=json", "-o", output)
    return output


def facts(profile):
    """Every value under a key that does not depend on the order of nodes, spaces or holders."""
    paths = paths_of(profile)

    def beneath(key, value):
        if isinstance(value, dict):
            for name, member in value.items():
                if name in ("parent", "node", "peak_node"):
                    yield (*key, name), repr(paths[member])
                else:
                    yield from beneath((*key, name), member)
        elif isinstance(value, list):
            for index, item in enumerate(value):
                yield from beneath((*key, identity(key[-1], index, item)), item)
        else:
            yield key, value

    def identity(array, index, item):
        if array == "nodes":
            return paths[index]
        if array == "memory":
            return item["space"]
        return (raw_name(item), paths[item["node"]]) if isinstance(item, dict) else index

    def stack_of(index):
        if index is None:
            return ()
        row = profile.table("stacks")[index]
        place = row["location"]
        return (*stack_of(row["caller"]), place is None or str(profile.table("locations")[place]))

    def by_keys(name):
        references = {"node": paths.get, "stack": stack_of}
        keys = ("rank", "node", "stack", "thread", "state", "label", "on_device", "duration_class")
        return {
            tuple(references.get(key, str)(row[key]) for key in keys if key in row): {
                column: value for column, value in row.items() if column not in references
            }
            for row in profile.table(name)
        }

    # Windows are approximate by design, and the rows of these two are known by their place.
    exact = [name for name in profile["tables"] if not re.search("windows|^stacks|locations", name)]
    return dict(beneath((), profile | {"tables": {name: by_keys(name) for name in exact}}))


@pytest.mark.parametrize("seed", range(3))
def test_merging_is_independent_of_order_and_grouping(ks, seed):
    files = write_ranks(ks, seed, 5)
    in_order = facts(Profile(merge(ks, files, "all.json")))
    draw = random.Random(seed)
    for _ in range(3):
        draw.shuffle(files)
        cut = draw.randrange(1, len(files))
        groups = [merge(ks, files[:cut], "left.json"), merge(ks, files[cut:], "right.json")]
        # A saved figure has ten digits, and a deviation is made from differences of them.
        assert facts(Profile(merge(ks, groups, "all.json"))) == pytest.approx(in_order, rel=1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_save_then_load_changes_nothing(ks, seed):
    merged = merge(ks, write_ranks(ks, seed, 3), "all.json")
    for saved in ("p.json", merged):
        assert Path(merge(ks, [saved], "again.json")).read_bytes() == Path(saved).read_bytes()
