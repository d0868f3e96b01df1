import { agentCommands, ownerWords } from './agent-commands.ts';
import { runProgram } from './command-line/run.ts';

void runProgram(
  { agentCommands, ownerCommands: [], withheld: ownerWords, dist: import.meta.dirname },
  process.argv.slice(2),
);
