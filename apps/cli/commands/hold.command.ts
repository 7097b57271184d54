import type { Command } from 'commander';
import { withWorkspaceOption } from '../fleet-options.ts';
import type { PlaceFlags } from './hold.run.ts';

const run = (): Promise<typeof import('./hold.run.ts')> => import('./hold.run.ts');

export function holdCommand(program: Command): void {
  const hold = program
    .command('hold')
    .description('stop applies until someone has looked; the gate honours holds');
  hold
    .command('list', { isDefault: true })
    .description('list the active holds')
    .option('--json', 'print one JSON document', false)
    .action(async (flags: { json: boolean }) => (await run()).list(flags));
  withWorkspaceOption(hold.command('place'))
    .description('place a hold')
    .requiredOption('--owner <name>', 'who decides when it ends')
    .requiredOption('--reason <text>', 'why')
    .requiredOption('--reconvene <time>', 'when to look again: a duration such as 2h, or a time')
    .option('--provider <name>', 'only plans that use this provider')
    .option('--at <version>', 'only plans that use this version of it')
    .option('--json', 'print one JSON document', false)
    .action(async (flags: PlaceFlags) => (await run()).place(flags));
  hold
    .command('change <id>')
    .description('hand a hold over, or set a new time to reconvene')
    .option('--owner <name>', 'who decides when it ends')
    .option('--reconvene <time>', 'when to look again: a duration such as 2h, or a time')
    .action(async (id: string, flags: Partial<PlaceFlags>) => (await run()).change(id, flags));
  hold
    .command('release <id>')
    .description('release a hold')
    .requiredOption('--note <text>', 'why, for the audit log')
    .action(async (id: string, flags: { note: string }) => (await run()).release(id, flags));
}
