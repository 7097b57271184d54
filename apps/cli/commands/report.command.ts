import { Option, type Command } from 'commander';
import type { ReportFlags } from './report.run.ts';

export function reportCommand(program: Command): void {
  program
    .command('report')
    .description('print the weekly report; needs no daemon')
    .argument('[path]', 'a driftline.yaml or its folder, for the time zone and links', '.')
    .option('--week <week>', 'such as 2027-W01, current or last (default: last, or current for a new fleet)')
    .option('--team <name>', "only this team's workspaces")
    .addOption(new Option('--format <format>').choices(['html', 'md', 'csv', 'json']).default('md'))
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .action(async (path: string, flags: ReportFlags) =>
      (await import('./report.run.ts')).runReport(path, flags),
    );
}
