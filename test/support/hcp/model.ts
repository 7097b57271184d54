import { randomBytes } from 'node:crypto';
import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { create } from 'tar';
import { folderDigests, tempFolder } from '../folders.ts';

/** A JSON:API resource. What is in `hidden` is never served with it. */
export interface Resource {
  id: string;
  type: string;
  attributes: Record<string, any>;
  links: Record<string, Resource | null>;
  hidden: Record<string, any>;
}

/** What an organization holds. Its plans are made by the real engine. */
export class Organization {
  readonly name = 'acme';
  readonly resources = new Map<string, Resource>();
  /** The output of `providers schema -json`, from the first plan unless a test sets it. Empty for none. */
  schemas?: string;
  /** Where set, equal code and state are planned once. Clear it when a cloud changes. */
  plansMade?: Map<string, Promise<{ log: string; json: string | null }>>;

  /** `engine` is the program that plans, and `env` its environment. */
  constructor(
    private readonly engine: string,
    private readonly env: Record<string, string>,
  ) {}

  add(
    type: string,
    prefix: string,
    attributes: Resource['attributes'],
    links: Resource['links'] = {},
    hidden = {},
  ) {
    const id = `${prefix}-${randomBytes(8).toString('hex')}`;
    const resource: Resource = {
      id,
      type,
      attributes: { 'created-at': new Date().toISOString(), ...attributes },
      links,
      hidden,
    };
    this.resources.set(id, resource);
    return resource;
  }

  all(type: string) {
    return [...this.resources.values()].filter((resource) => resource.type === type);
  }

  named(type: string, name: string) {
    return this.all(type).find(({ attributes }) => (attributes.name ?? attributes.username) === name);
  }

  user(username: string) {
    return (
      this.named('users', username) ?? this.add('users', 'user', { username, 'is-service-account': false })
    );
  }

  workspace(name: string, { project = 'Default Project', ...attributes }: Record<string, any> = {}) {
    const defaults = {
      name,
      locked: false,
      'execution-mode': 'remote',
      'auto-apply': false,
      'tag-names': [],
    };
    return (
      this.named('workspaces', name) ??
      this.add(
        'workspaces',
        'ws',
        { ...defaults, ...attributes },
        {
          project: this.named('projects', project) ?? this.add('projects', 'prj', { name: project }),
        },
      )
    );
  }

  /** Makes the code in `folder` the workspace's current configuration version. */
  upload(name: string, folder: string, commit: string | null = randomBytes(20).toString('hex')) {
    const workspace = this.workspace(name);
    const top = tempFolder();
    const root = path.join(top, workspace.attributes['working-directory'] ?? '');
    cpSync(folder, root, { recursive: true, filter: (file) => !file.includes('terraform.tfstate') });
    const archive = create({ gzip: true, sync: true, cwd: top }, ['.']).read();
    const version = this.add('configuration-versions', 'cv', {}, {}, { root, archive, commit });
    return (workspace.links['current-configuration-version'] = version);
  }

  /** Stores a state as written by a run, or else by the user `by`. */
  writeState(name: string, text: string, by?: string) {
    const workspace = this.workspace(name);
    const run = by ? null : (workspace.links['current-run'] = this.run(name, 'applied'));
    const links = { run, 'created-by': this.user(by ?? 'pipeline') };
    return (workspace.links['current-state-version'] = this.add('state-versions', 'sv', {}, links, { text }));
  }

  /** A workspace as it is after a run has applied the code in `folder`, whose state lies beside it. */
  adopt(name: string, folder: string, attributes: Record<string, any> = {}) {
    this.workspace(name, attributes);
    this.upload(name, folder);
    this.writeState(name, readFileSync(path.join(folder, 'terraform.tfstate'), 'utf8'));
    return this.workspace(name);
  }

  run(name: string, status: string, attributes: Record<string, any> = {}) {
    const workspace = this.workspace(name);
    return this.add(
      'runs',
      'run',
      { status, 'plan-only': false, ...attributes },
      {
        workspace,
        'configuration-version': workspace.links['current-configuration-version'] ?? null,
        'created-by': this.user('pipeline'),
        plan: this.add('plans', 'plan', { status: 'pending' }),
      },
    );
  }

  lock(name: string, holder: Resource | null, reason = 'Locked by Terraform') {
    const workspace = this.workspace(name);
    Object.assign(workspace.attributes, { locked: holder !== null, 'locked-reason': holder && reason });
    workspace.links['locked-by'] = holder;
  }

  /** Plans a run's configuration version against its workspace's state. */
  async plan({ links, attributes }: Resource) {
    const { root } = links['configuration-version']!.hidden;
    const state = links.workspace!.links['current-state-version']!.hidden.text;
    const options = attributes['refresh-only'] ? ['-refresh-only'] : [];
    // A run's variables are HCL, and outrank all others.
    const given = (attributes.variables ?? []).map(({ key, value }: any) => `${key} = ${value}\n`).join('');
    if (given) options.push(`-var-file=${tempFolder({ 'run.tfvars': given })}/run.tfvars`);
    const key = JSON.stringify([folderDigests(root), state, options]);
    const made = this.plansMade?.get(key) ?? this.runEngine(root, state, options);
    this.plansMade?.set(key, made);
    const { log, json } = await made;
    links.plan!.hidden = { log, json };
    links.plan!.attributes.status = json ? 'finished' : 'errored';
    return links.plan!;
  }

  private async runEngine(root: string, state: string, options: string[]) {
    const cwd = tempFolder({ 'terraform.tfstate': state });
    cpSync(root, cwd, { recursive: true });
    const run = (...args: string[]) =>
      execa(this.engine, args, { cwd, env: this.env, extendEnv: false, reject: false });
    await run('init', '-input=false');
    const { stdout: log, failed } = await run('plan', '-json', '-out=plan', ...options);
    if (!failed) this.schemas ??= (await run('providers', 'schema', '-json')).stdout;
    return { log, json: failed ? null : (await run('show', '-json', 'plan')).stdout };
  }

  /** A health assessment, made now. */
  async assess(name: string, attributes: Record<string, any> = {}) {
    const run = this.run(name, 'planning');
    const { hidden } = await this.plan(run);
    this.resources.delete(run.id);
    const result = this.add('assessment-results', 'asmtres', { succeeded: true, ...attributes }, {}, hidden);
    return (this.workspace(name).links['current-assessment-result'] = result);
  }
}
