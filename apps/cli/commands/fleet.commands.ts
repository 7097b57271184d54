import { InvalidArgumentError, Option, type Command } from 'commander';
import { DEFAULT_PORT } from '#system/default-port';
import { withFleetPath, withWorkspaceOption } from '../fleet-options.ts';
import { lazily } from '../lazily.ts';
import type { ServeFlags } from './serve.run.ts';

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('A port is a number from 0 to 65535.');
}

const collect = (address: string, earlier: string[] = []): string[] => [...earlier, address];

/** The commands that set a fleet up and run it. */
export function fleetCommands(program: Command): void {
  program
    .command('serve')
    .description('run the daemon and the dashboard')
    .argument('[path]', 'a folder of Terraform code, or a driftline.yaml')
    .addOption(
      new Option('--port <number>', `the port (default: ${DEFAULT_PORT}; for a worker, any free one)`)
        .env('PORT')
        .argParser(parsePort),
    )
    .addOption(
      new Option('--host <address>', 'the address to listen on').env('DRIFTLINE_HOST').default('127.0.0.1'),
    )
    .addOption(
      new Option('--role <role>', 'what this process does').choices(['all', 'api', 'worker']).default('all'),
    )
    .option('--accounts <names>', 'scan only these accounts, separated by commas', (text) => text.split(','))
    .option('--demo', 'serve the demo fleet where no path is given')
    .action(async (path: string | undefined, flags: Omit<ServeFlags, 'port'> & { port?: number }) => {
      const port = flags.port ?? (flags.role === 'worker' ? 0 : DEFAULT_PORT);
      await (await import('./serve.run.ts')).runServe(path, { ...flags, port });
    });

  withWorkspaceOption(withFleetPath(program.command('scan')))
    .description(
      'scan every workspace once; exits 0 for nothing to act on, 2 for something, 1 for any unknown',
    )
    .option('--full', 'always run the engine', false)
    .option('--verbose', 'print every finding in full, noise included', false)
    .action(lazily(() => import('./scan.run.ts'), 'runScanCommand'));

  withWorkspaceOption(withFleetPath(program.command('inventory')))
    .description(
      'list the cloud and find what no state holds; exits 0 for nothing to act on, 2 for something, 1 for a failed list',
    )
    .option('--all', 'also print what is expected to be in no state', false)
    .option('--find <text>', 'list nothing, and say who manages the stored objects of this id, ARN or name')
    .action(lazily(() => import('./inventory.run.ts'), 'runInventoryCommand'));

  withWorkspaceOption(withFleetPath(program.command('fix')))
    .description(
      'print a patch that makes the code match the cloud, proven by a plan; exits 0 for all proven, 2 for some left out',
    )
    .option(
      '--address <address>',
      'only this resource, even if it is an exposure, or TYPE:ID of an unmanaged object; can be repeated',
      collect,
    )
    .option('--except <address>', 'leave this resource alone; can be repeated', collect)
    .option('--accept-exposures', 'also accept changes that open something up', false)
    .option('--ignore', 'add a narrow ignore_changes in place of the values', false)
    .option('--write', 'apply the patch to the files', false)
    .option('--pr', 'open or update a pull request for each workspace', false)
    .action(lazily(() => import('./fix.run.ts'), 'runFix'));

  withFleetPath(program.command('locks'))
    .description("read every workspace's lock now; exits 2 if any is stale, else 1 if any cannot be read")
    .action(lazily(() => import('./locks.run.ts'), 'runLocks'));
  withFleetPath(program.command('unlock'))
    .description('release one lock, if it still has the given id; goes in the audit log')
    .requiredOption('--workspace <name>', 'as "driftline locks" names it')
    .requiredOption('--id <lock id>', 'as "driftline locks" shows it')
    .requiredOption('--operator <name>', 'who decided to release it')
    .requiredOption('--note <text>', 'how you know that its holder has stopped')
    .action(lazily(() => import('./locks.run.ts'), 'runUnlock'));

  program
    .command('report')
    .description('print the weekly report; needs no daemon')
    .argument('[path]', 'a driftline.yaml or its folder, for the time zone and links', '.')
    .option('--week <week>', 'such as 2027-W01, current or last (default: last, or current for a new fleet)')
    .option('--team <name>', "only this team's workspaces")
    .addOption(new Option('--format <format>').choices(['html', 'md', 'csv', 'json']).default('md'))
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .action(lazily(() => import('./report.run.ts'), 'runReport'));

  program
    .command('init')
    .description('write a commented driftline.yaml from what is discovered')
    .argument('[folder]', 'a folder of Terraform code', '.')
    .option('--print', 'write to standard output instead')
    .action(lazily(() => import('./init.run.ts'), 'runInit'));

  withFleetPath(program.command('doctor'))
    .description('check the configuration, tools, credentials and backends; exits 1 if any check fails')
    .option('--send-test', 'send a test message to each alert channel', false)
    .action(lazily(() => import('./doctor.run.ts'), 'runDoctor'));

  withWorkspaceOption(withFleetPath(program.command('discover')))
    .description('list the workspaces; runs no engine and reads no state')
    .option('--origins', "list each workspace's settings, and where each came from", false)
    .action(lazily(() => import('./discover.run.ts'), 'runDiscover'));

  withFleetPath(program.command('anomalies'))
    .description('list open anomalies; exits 2 if there are any')
    .option('--resolve <id>', 'first close an event that you have looked into')
    .option('--note <text>', 'with --resolve: what you found, for the audit log')
    .action(lazily(() => import('./anomalies.run.ts'), 'runAnomalies'));

  program
    .command('backup')
    .description('write everything that is stored to one file; the daemon may keep running')
    .argument('<file>', 'a new file, such as driftline.backup.gz')
    .action(lazily(() => import('./backup.run.ts'), 'runBackup'));
  program
    .command('restore')
    .description('load a backup into an empty data folder or DATABASE_URL')
    .argument('<file>', 'a file that "driftline backup" wrote')
    .action(lazily(() => import('./backup.run.ts'), 'runRestore'));
}
