import type { Command } from 'commander';
import { withFleetPath, withResponseOptions, withWorkspaceOption } from '../fleet-options.ts';
import { lazily } from '../lazily.ts';

/** The commands about provider versions. */
export function providerCommands(program: Command): void {
  withWorkspaceOption(withFleetPath(program.command('versions')))
    .description(
      'compare the provider versions of the lock file, the pipeline and .terraform; exits 2 if they differ',
    )
    .action(lazily(() => import('./versions.run.ts'), 'runVersions'));

  withResponseOptions(withWorkspaceOption(withFleetPath(program.command('canary'))))
    .description('try newer provider versions in scratch copies; exits 2 if one would change a plan')
    .option('--provider <name>', 'with --to: the provider to try, such as aws')
    .option('--to <version>', 'try this version, and not the newest that each constraint admits')
    .action(lazily(() => import('./canary.run.ts'), 'runCanary'));

  withResponseOptions(withFleetPath(program.command('shifts')))
    .description('list provider shifts; exits 2 while one is open or its recovery has failed')
    .option(
      '--verify',
      'first scan the harmed workspaces, and check the recovery of those that got away',
      false,
    )
    .action(lazily(() => import('./shifts.run.ts'), 'runShifts'));

  const hold = program
    .command('hold')
    .description('stop applies until someone has looked; the gate honours holds');
  hold
    .command('list', { isDefault: true })
    .description('list the active holds')
    .option('--json', 'print one JSON document', false)
    .action(lazily(() => import('./hold.run.ts'), 'list'));
  withWorkspaceOption(hold.command('place'))
    .description('place a hold')
    .requiredOption('--owner <name>', 'who decides when it ends')
    .requiredOption('--reason <text>', 'why')
    .requiredOption('--reconvene <time>', 'when to look again: a duration such as 2h, or a time')
    .option('--provider <name>', 'only plans that use this provider')
    .option('--at <version>', 'only plans that use this version of it')
    .option('--json', 'print one JSON document', false)
    .action(lazily(() => import('./hold.run.ts'), 'place'));
  hold
    .command('change <id>')
    .description('hand a hold over, or set when it is next due for review')
    .option('--owner <name>', 'who decides when it ends')
    .option('--reconvene <time>', 'when to look again: a duration such as 2h, or a time')
    .action(lazily(() => import('./hold.run.ts'), 'change'));
  hold
    .command('release <id>')
    .description('release a hold')
    .requiredOption('--note <text>', 'why, for the audit log')
    .action(lazily(() => import('./hold.run.ts'), 'release'));

  const pin = program.command('pin').description('keep track of provider pins, and learn when each can go');
  pin
    .command('list', { isDefault: true })
    .description('list the pins and their retests')
    .option('--json', 'print one JSON document', false)
    .action(lazily(() => import('./pin.run.ts'), 'list'));
  withWorkspaceOption(pin.command('add <provider> <version>'))
    .description('record that workspaces stay on a version')
    .requiredOption('--owner <name>', 'who reviews it')
    .requiredOption('--review <time>', 'by when: a duration such as 30d, or a date')
    .requiredOption('--link <url>', "the provider's issue, or your own ticket")
    .option('--json', 'print one JSON document', false)
    .action(lazily(() => import('./pin.run.ts'), 'add'));
  pin
    .command('change <id>')
    .description("change a pin's owner, link or review date")
    .option('--owner <name>', 'who reviews it')
    .option('--review <time>', 'by when: a duration such as 30d, or a date')
    .option('--link <url>', "the provider's issue, or your own ticket")
    .action(lazily(() => import('./pin.run.ts'), 'change'));
  pin
    .command('patch <id>')
    .description('print the pin as a patch, for git apply')
    .option('--source <name>', 'the source to print it for, where there are several')
    .option('--json', 'print one JSON document', false)
    .action(lazily(() => import('./pin.run.ts'), 'patch'));
  pin
    .command('remove <id>')
    .description('record that a pin is gone')
    .requiredOption('--note <text>', 'why, for the audit log')
    .action(lazily(() => import('./pin.run.ts'), 'remove'));
}
