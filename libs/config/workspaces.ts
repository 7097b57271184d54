import path from 'node:path';
import { globSync } from 'tinyglobby';
import { sha256 } from '#system/digest';
import { matchesGlobs } from './globs.ts';
import type { Config } from './schema.ts';
import type { Source } from './sections/sources.ts';
import type { Variant, WorkspaceOverride, WorkspaceSettings } from './sections/workspaces.ts';
import { identifySource } from './sources.ts';
import type { EngineName, Workspace } from './workspace.ts';

const DEFAULT_SCHEDULE = '0 * * * *';
const DEFAULT_TIMEOUT_MS = 30 * 60_000;

/** A root module, a Terragrunt unit or an HCP workspace, before the configuration is applied. */
export interface Root extends Pick<Workspace, 'path' | 'backend'> {
  problem?: Workspace['problem'];
  /** The one engine that can read it. Only an override outranks this. */
  requiredEngine?: EngineName;
  /** What its files suggest. Any setting of the configuration outranks these. */
  suggested?: WorkspaceSettings & { variants?: Variant[] };
  /** The var file that is named after a CLI workspace. */
  varFileOf?: (cliWorkspace: string) => string | undefined;
}

/** One workspace for each variant and CLI workspace of a root, with defaults and overrides applied. */
export function workspacesOf(config: Config, source: Source, folder: string | null, root: Root): Workspace[] {
  const identity = { ...identifySource(source), folder };
  const matching = (...names: string[]): WorkspaceOverride[] =>
    source.workspaces.filter(({ match }) => names.some((name) => matchesGlobs(match, name)));
  const base = {
    ...root.suggested,
    ...config.defaults,
    ...(root.requiredEngine && { engine: root.requiredEngine }),
  };
  const ofRoot = matching(root.path);
  const shared = merge(base, ...ofRoot);
  const configured = ofRoot.map((entry) => variantsOf(entry, folder, root.path)).findLast(Boolean);
  const variants =
    configured ?? (shared.backendConfig === root.suggested?.backendConfig ? root.suggested?.variants : []);
  const problem = root.problem ?? (configured?.length === 0 ? NO_VAR_FILE : null);

  return (variants?.length ? variants : [null]).flatMap((variant) => {
    const suffix = variant ? `@${variant.name}` : '';
    const { cliWorkspaces = ['default'] } = withVariant(
      merge(base, ...matching(root.path, root.path + suffix)),
      variant,
    );
    return [...new Set(cliWorkspaces)].flatMap((cliWorkspace): Workspace[] => {
      const plain = cliWorkspace === 'default' ? root.path : `${root.path}:${cliWorkspace}`;
      const ownNames = [plain, root.path + suffix, plain + suffix];
      if (matchesGlobs(source.exclude, plain + suffix)) return [];
      const specific = matching(...ownNames).filter((entry) => !ofRoot.includes(entry));
      const settings = merge(withVariant(shared, variant), ...specific);
      const varFiles = (settings.varFiles ?? [root.varFileOf?.(cliWorkspace) ?? []].flat()).map(withSlashes);
      const account = settings.account ?? null;
      const id = JSON.stringify([identity.id, root.path, cliWorkspace, account, varFiles, variant?.name]);
      const name = plain + suffix;
      return [
        {
          id: sha256(id).slice(0, 20),
          name: config.sources.length > 1 ? `${identity.name}/${name}`.replace(/\/\.(?=$|[:@])/, '') : name,
          source: identity,
          path: root.path,
          cliWorkspace,
          variant: variant?.name ?? null,
          engine: settings.engine ?? 'terraform',
          backend: root.backend,
          backendConfig: (settings.backendConfig ?? []).map((item) =>
            item.includes('=') ? item : withSlashes(item),
          ),
          varFiles,
          account,
          team: settings.team ?? null,
          environment: settings.environment ?? null,
          schedule: settings.schedule ?? DEFAULT_SCHEDULE,
          timezone: settings.timezone ?? 'UTC',
          timeoutMs: settings.timeout ?? DEFAULT_TIMEOUT_MS,
          problem,
        },
      ];
    });
  });
}

const NO_VAR_FILE = {
  reason: 'invalid-configuration',
  message: 'eachVarFile matches no file in this root. Mend the glob, which is relative to the root module.',
};

function merge(...layers: WorkspaceSettings[]): WorkspaceSettings {
  return layers.reduce((merged, layer) => ({ ...merged, ...layer }), {});
}

/** A variant's files add to those that its root's variants share. */
function withVariant(shared: WorkspaceSettings, variant: Variant | null): WorkspaceSettings {
  const settings = { ...shared, ...variant };
  for (const key of ['varFiles', 'backendConfig'] as const) {
    if (variant?.[key]) settings[key] = [...new Set([...(shared[key] ?? []), ...variant[key]])];
  }
  return settings;
}

function variantsOf(
  entry: WorkspaceOverride,
  folder: string | null,
  rootPath: string,
): Variant[] | undefined {
  if (entry.eachAccount) return entry.eachAccount.map((account) => ({ name: account, account }));
  if (!entry.eachVarFile || folder === null) return entry.variants;
  const files = globSync([entry.eachVarFile].flat().map(withSlashes), {
    cwd: path.join(folder, rootPath),
  }).toSorted();
  const stems = files.map((file) => file.replace(/\.tfvars(\.json)?$/, ''));
  // prod.tfvars is named by its stem, and prod/terraform.tfvars by its folder.
  const namings = [
    stems.map((stem) => path.basename(stem)),
    stems.map((stem) => path.basename(path.dirname(stem))),
  ];
  const names = namings.find((naming) => new Set(naming).size === files.length) ?? files;
  return files.map((file, index) => ({
    name: (names[index] ?? file).replaceAll('/', '-'),
    varFiles: [file],
  }));
}

function withSlashes(file: string): string {
  return path.posix.normalize(file.replaceAll('\\', '/'));
}
