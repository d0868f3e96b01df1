import { expect, test } from 'vitest';
import { namesAgent } from '../../../renderer/rooms/pair-name.ts';

test.each(['alice-bob', 'alice-bob.2'])(
  '%s names its two agents, and none whose name is a part of theirs',
  (room) => {
    expect(['al', 'Alice', 'ice', 'bob', 'b'].filter((agent) => namesAgent(room, agent))).toEqual([
      'Alice',
      'bob',
    ]);
  },
);
