#!/usr/bin/env node
import { setMaxListeners } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { Command } from 'commander';
import manifest from '#manifest' with { type: 'json' };
import { UserError } from '#util/errors';
import { addPrivateProgramsToPath } from '#system/private-programs';
import { fleetCommands } from './commands/fleet.commands.ts';
import { planCommands } from './commands/plan.commands.ts';
import { providerCommands } from './commands/provider.commands.ts';
import { resultCommands } from './commands/result.commands.ts';

// V8 would spend seconds of CPU optimising the HCL parser's WebAssembly, longer than most commands run.
setFlagsFromString('--wasm-tiering-budget=1000000000');
// Every running scan, provider and request listens to one abort signal, and Node would call that a leak.
setMaxListeners(0);

const program = new Command('driftline')
  .description(manifest.description)
  .version(manifest.version)
  .showSuggestionAfterError();
for (const register of [fleetCommands, resultCommands, planCommands, providerCommands]) register(program);

// A reader such as `head` may leave early. The command still ends with its own exit code.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

addPrivateProgramsToPath();
try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof UserError ? `driftline: ${error.message}` : error);
  process.exitCode = 1;
}
