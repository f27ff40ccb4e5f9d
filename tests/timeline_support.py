"""Reading timelines with the formats' own tools."""

from pathlib import Path

import pytest
from support import installed


def perfetto_events(path):
    """Each event as (type, track name, name, category, the message), through Perfetto's schema."""
    schema = pytest.importorskip(
        "perfetto.protos.perfetto.trace.perfetto_trace_pb2",
        reason="pip's perfetto is not installed",
    )
    trace = schema.Trace.FromString(Path(path).read_bytes())
    size = trace.ByteSize()
    trace.DiscardUnknownFields()
    assert trace.ByteSize() == size
    tracks, names, categories, events = {}, {}, {}, []
    for packet in trace.packet:
        names |= {entry.iid: entry.name for entry in packet.interned_data.event_names}
        categories |= {entry.iid: entry.name for entry in packet.interned_data.event_categories}
        if packet.HasField("track_descriptor"):
            tracks[packet.track_descriptor.uuid] = packet.track_descriptor.name
            continue
        event = packet.track_event
        kind = schema.TrackEvent.Type.Name(event.type).removeprefix("TYPE_")
        category = categories[event.category_iids[0]] if event.category_iids else None
        events.append((kind, tracks[event.track_uuid], names.get(event.name_iid), category, packet))
    return events


def otf2_print(ks, *words):
    done = ks.execute(installed("otf2-print"), "--warnings-as-errors", *words)
    assert done.stderr == ""
    return done.stdout
