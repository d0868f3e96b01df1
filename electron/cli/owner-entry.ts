import { agentCommands } from './agent-commands.ts';
import { runProgram } from './command-line/run.ts';
import { ownerCommands } from './owner-commands.ts';

void runProgram(
  { agentCommands, ownerCommands, withheld: [], dist: import.meta.dirname },
  process.argv.slice(2),
);
