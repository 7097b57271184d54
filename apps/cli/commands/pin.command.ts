import type { Command } from 'commander';
import { withWorkspaceOption } from '../fleet-options.ts';
import type { AddFlags } from './pin.run.ts';

const run = (): Promise<typeof import('./pin.run.ts')> => import('./pin.run.ts');

export function pinCommand(program: Command): void {
  const pin = program.command('pin').description('keep track of provider pins, and learn when each can go');
  pin
    .command('list', { isDefault: true })
    .description('list the pins and their retests')
    .option('--json', 'print one JSON document', false)
    .action(async (flags: { json: boolean }) => (await run()).list(flags));
  withWorkspaceOption(pin.command('add <provider> <version>'))
    .description('record that workspaces stay on a version')
    .requiredOption('--owner <name>', 'who reviews it')
    .requiredOption('--review <time>', 'by when: a duration such as 30d, or a date')
    .requiredOption('--link <url>', "the provider's issue, or your own ticket")
    .option('--json', 'print one JSON document', false)
    .action(async (provider: string, version: string, flags: AddFlags) =>
      (await run()).add(provider, version, flags),
    );
  pin
    .command('change <id>')
    .description("change a pin's owner, link or review date")
    .option('--owner <name>', 'who reviews it')
    .option('--review <time>', 'by when: a duration such as 30d, or a date')
    .option('--link <url>', "the provider's issue, or your own ticket")
    .action(async (id: string, flags: Partial<AddFlags>) => (await run()).change(id, flags));
  pin
    .command('patch <id>')
    .description('print the pin as a patch, for git apply')
    .option('--source <name>', 'the source to print it for, where there are several')
    .option('--json', 'print one JSON document', false)
    .action(async (id: string, flags: { source?: string; json: boolean }) => (await run()).patch(id, flags));
  pin
    .command('remove <id>')
    .description('record that a pin is gone')
    .requiredOption('--note <text>', 'why, for the audit log')
    .action(async (id: string, flags: { note: string }) => (await run()).remove(id, flags));
}
