import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { sha256 } from '#util/digest';
import { packagePath } from '#system/package-root';
import { PLATFORM } from '#system/platform';
import { providerSource, type ProviderName, type Version } from './releases.ts';

const quoted = (word: string): string => `'${word.replaceAll("'", String.raw`'\''`)}'`;

/** A filesystem mirror of the demo provider. */
export class Mirror {
  /** Knows where Node and Driftline are, so that moving either changes no package's checksum. */
  private readonly runner: string;

  constructor(readonly folder: string) {
    this.runner = path.join(folder, 'run-provider');
    const program = [process.execPath, packagePath('dist', 'node', 'demo-provider.js')].map(quoted).join(' ');
    mkdirSync(folder, { recursive: true });
    writeFileSync(this.runner, `exec ${program} "$@"\n`);
  }

  publish(name: ProviderName, version: Version): void {
    const folder = path.join(this.folder, providerSource(name), version, PLATFORM);
    const { file, script } = this.launcher(name, version);
    mkdirSync(folder, { recursive: true });
    writeFileSync(path.join(folder, file), script, { mode: 0o755 });
  }

  /** The block that `init` would write into a lock file for this version. */
  lockEntry(name: ProviderName, version: Version): string {
    const { file, script } = this.launcher(name, version);
    const hash = createHash('sha256')
      .update(`${sha256(script)}  ${file}\n`)
      .digest('base64');
    return `provider "${providerSource(name)}" {\n  version = "${version}"\n  hashes = [\n    "h1:${hash}",\n  ]\n}\n`;
  }

  private launcher(name: ProviderName, version: Version): { file: string; script: string } {
    return {
      file: `terraform-provider-${name}_v${version}`,
      script: `#!/bin/sh\nexec /bin/sh ${quoted(this.runner)} ${name} ${version}\n`,
    };
  }
}
