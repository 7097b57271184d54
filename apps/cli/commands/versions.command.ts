import type { Command } from 'commander';
import { withFleetPath, withWorkspaceOption } from '../fleet-options.ts';
import type { VersionsFlags } from './versions.run.ts';

export function versionsCommand(program: Command): void {
  withWorkspaceOption(withFleetPath(program.command('versions')))
    .description(
      'compare the provider versions of the lock file, the pipeline and .terraform; exits 2 if they differ',
    )
    .action(async (path: string, flags: VersionsFlags) =>
      (await import('./versions.run.ts')).runVersions(path, flags),
    );
}
