#!/usr/bin/env python3
"""usage: discover.py"""
import sys

sys.dont_write_bytecode = True
import intercom


def discover():
    me = intercom.own_id(required=False)
    agents = []
    for path in intercom.json_files(intercom.volume() / "registry"):
        entry = intercom.load(path)
        number = None if entry is None else intercom.number(entry.get("instance_id", path.stem))
        if number is not None and number != me:
            agents.append({
                "instance_id": number,
                "model_name": entry.get("model_name"),
                "api_port": intercom.number(entry.get("api_port")),
                "registered_at": entry.get("registered_at"),
            })
    if me is not None:
        intercom.touch(intercom.mailbox(me) / "alive")
    return sorted(agents, key=lambda agent: agent["instance_id"])


if __name__ == "__main__":
    intercom.run(discover)
