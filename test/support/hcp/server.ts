// HCP Terraform on loopback, written from its API documentation: paging, rate limits and permissions included.
import { createHmac, randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { loopbackCertificate, serveLoopback, type Answer, type Call } from '../loopback.ts';
import { Organization, type Resource } from './model.ts';

export const TOKENS = {
  admin: 'admin.atlasv1.token-of-the-drift-team',
  /** May queue plans, but not read their JSON or force an unlock. */
  writer: 'writer.atlasv1.token-of-the-app-team',
  /** May not queue runs. */
  organization: 'org.atlasv1.token-of-the-organization',
  task: 'task.atlasv1.token-of-one-run',
};
type Role = keyof typeof TOKENS;
const PEOPLE: Role[] = ['admin', 'writer', 'organization'];
const RUN_LINKS = ['locked-by', 'current-run', 'current-state-version', 'current-configuration-version'];

/** Not the usual path, as on other hosts of this API, so that a client must ask for it. */
const API = '/api/tfe/v2/';

const refuse = (status: number, title: string): Answer => [
  status,
  { errors: [{ status: String(status), title }] },
];

export type Hcp = Awaited<ReturnType<typeof startHcp>>;

export async function startHcp(engine = 'terraform', env: Record<string, string> = {}) {
  const org = new Organization(engine, env);
  const settings = {
    requestsASecond: 30,
    knowsPlanOnly: true,
    startsRuns: true,
    providers: [] as object[] | null,
  };
  const files = new Map<string, string | Buffer>();
  const recent = new Map<string, number[]>();
  /** The status of every answer. */
  const answers: number[] = [];
  const taskResults = new Map<string, any>();
  const workers = pLimit(2);

  const archivist = await serveLoopback(
    ({ url }) => (files.has(url.pathname) ? [200, files.get(url.pathname)] : [404]),
    { tls: true },
  );
  const signedUrl = (content: string | Buffer) => {
    const name = `/v1/object/${randomUUID()}`;
    files.set(name, content);
    return archivist.origin + name;
  };
  const redirect = (content?: string | Buffer): Answer =>
    content ? [307, '', { location: signedUrl(content) }] : [204];

  const show = ({ id, type, attributes, links, hidden }: Resource) => {
    const all = {
      ...(type === 'workspaces' && Object.fromEntries(RUN_LINKS.map((name) => [name, null]))),
      ...links,
    };
    const related = Object.entries(all).map(([name, to]) => [
      name,
      { data: to && { id: to.id, type: to.type } },
    ]);
    const urls = {
      ...(type === 'state-versions' && {
        'hosted-state-download-url': `${api.origin}/api/state-versions/${id}/hosted_state`,
      }),
      ...(hidden.log && { 'log-read-url': signedUrl(hidden.log) }),
    };
    return { id, type, attributes: { ...attributes, ...urls }, relationships: Object.fromEntries(related) };
  };
  const page = (items: object[], url: URL): Answer => {
    const size = Math.min(Number(url.searchParams.get('page[size]') ?? 20), 100);
    const number = Number(url.searchParams.get('page[number]') ?? 1);
    const next = new URL(url);
    next.searchParams.set('page[number]', String(number + 1));
    return [
      200,
      {
        data: items.slice((number - 1) * size, number * size),
        links: { next: number * size < items.length ? next : null },
      },
    ];
  };
  const tagged = (url: URL) => {
    const wanted = url.searchParams.get('search[tags]')?.split(',') ?? [];
    const key = url.searchParams.get('filter[tagged][0][key]');
    if (key) wanted.push(`${key}=${url.searchParams.get('filter[tagged][0][value]')}`);
    return org
      .all('workspaces')
      .filter(({ attributes }) => wanted.every((tag) => attributes['tag-names'].includes(tag)));
  };
  const queue = ({ body }: Call): Answer => {
    const { attributes, relationships } = JSON.parse(body.toString()).data;
    const workspace = org.resources.get(relationships.workspace.data.id)!;
    const planOnly = settings.knowsPlanOnly && attributes['plan-only'] === true;
    const run = org.run(workspace.attributes.name, 'pending', {
      'auto-apply': workspace.attributes['auto-apply'],
      ...attributes,
      'plan-only': planOnly,
    });
    run.hidden.queued = true;
    if (settings.startsRuns && planOnly) {
      void workers(() => org.plan(run)).then(({ attributes: { status } }) => {
        run.attributes.status = status === 'finished' ? 'planned_and_finished' : 'errored';
      });
    }
    return [201, { data: show(run) }];
  };
  const forceUnlock = (_: Call, { attributes }: Resource): Answer => {
    if (!attributes.locked) return refuse(409, 'conflict');
    org.lock(attributes.name, null);
    return [200, {}];
  };

  const routes: [string, Role[], (call: Call, resource: Resource, name: string) => Answer][] = [
    ['GET organizations/acme/workspaces', PEOPLE, ({ url }) => page(tagged(url).map(show), url)],
    [
      'GET organizations/acme/workspaces/*',
      PEOPLE,
      (_, __, name) =>
        org.named('workspaces', name)
          ? [200, { data: show(org.named('workspaces', name)!) }]
          : refuse(404, 'not found'),
    ],
    ['GET organizations/acme/projects', PEOPLE, ({ url }) => page(org.all('projects').map(show), url)],
    [
      'GET organizations/acme/explorer',
      ['admin'],
      ({ url }) =>
        settings.providers
          ? page(
              settings.providers.map((attributes) => ({ attributes })),
              url,
            )
          : refuse(404, 'not found'),
    ],
    [
      'GET (?:runs|plans|users|teams|state-versions|assessment-results)/*',
      PEOPLE,
      (_, resource) => [200, { data: show(resource) }],
    ],
    ['GET state-versions/*/hosted_state', PEOPLE, (_, { hidden }) => redirect(hidden.text)],
    [
      'GET (?:plans|assessment-results)/*/json-output',
      ['admin', 'task'],
      (_, { hidden }) => redirect(hidden.json),
    ],
    [
      'GET (?:plans|assessment-results)/*/json-schema',
      ['admin'],
      () => (org.schemas ? redirect(org.schemas) : refuse(404, 'not found')),
    ],
    [
      'GET configuration-versions/*/download',
      [...PEOPLE, 'task'],
      (_, { hidden }) => redirect(hidden.archive),
    ],
    [
      'GET configuration-versions/*/ingress-attributes',
      PEOPLE,
      (_, { hidden: { commit } }) => [200, { data: commit && { attributes: { 'commit-sha': commit } } }],
    ],
    [
      'GET workspaces/*/all-vars',
      PEOPLE,
      ({ url }, { hidden }) =>
        page(
          (hidden.variables ?? []).map((attributes: object) => ({ attributes })),
          url,
        ),
    ],
    ['POST runs', ['admin', 'writer'], queue],
    [
      'POST runs/*/actions/cancel',
      ['admin', 'writer'],
      (_, run) => ((run.attributes.status = 'canceled'), [202]),
    ],
    ['POST workspaces/*/actions/force-unlock', ['admin'], forceUnlock],
    [
      'PATCH task-results/*/callback',
      ['task'],
      ({ url, body }, { id }) =>
        url.searchParams.get('run') === id
          ? (taskResults.set(id, JSON.parse(body.toString()).data), [200])
          : refuse(404, 'not found'),
    ],
  ];

  const route = (call: Call): Answer => {
    if (call.url.pathname === '/.well-known/terraform.json') return [200, { 'tfe.v2': API, 'tfe.v2.1': API }];
    const role = (Object.keys(TOKENS) as Role[]).find(
      (name) => call.headers.authorization === `Bearer ${TOKENS[name]}`,
    );
    if (!role) return refuse(401, 'unauthorized');
    const now = performance.now();
    const times = (recent.get(role) ?? []).filter((time) => now - time < 1000);
    if (times.length >= settings.requestsASecond)
      return [429, {}, { 'x-ratelimit-reset': ((times[0]! + 1000 - now) / 1000).toFixed(3) }];
    recent.set(role, [...times, now]);
    for (const [pattern, roles, handle] of routes) {
      const [matched, name = ''] =
        new RegExp(
          `^${pattern.replace(' ', pattern.endsWith('hosted_state') ? ' /api/' : ` ${API}`).replace('*', '([^/]+)')}$`,
        ).exec(`${call.method} ${call.url.pathname}`) ?? [];
      const resource = org.resources.get(name);
      const exists = !name || resource || pattern.includes('organizations');
      if (matched && exists && roles.includes(role)) return handle(call, resource!, name);
    }
    // A missing permission looks the same as a missing thing.
    return refuse(404, 'not found');
  };
  const api = await serveLoopback(
    (call) => {
      const answer = route(call);
      answers.push(answer[0]);
      return answer;
    },
    { tls: true },
  );

  return {
    org,
    settings,
    answers,
    taskResults,
    hostname: api.host,
    calls: api.calls,
    downloads: archivist.calls,
    /** Makes a client trust the server. */
    env: { SSL_CERT_FILE: loopbackCertificate().file },
    /** The runs that came through the API. */
    queued: () => org.all('runs').filter(({ hidden }) => hidden.queued),
    /** Plans a new run of the workspace. `send` signs its post-plan task, posts it to `url` and gives the status. */
    async prepareRunTask(name: string, url: string) {
      const run = org.run(name, 'post_plan_running');
      const { id: planId } = await org.plan(run);
      const { id: versionId, hidden } = run.links['configuration-version']!;
      const task = {
        payload_version: 1,
        stage: 'post_plan',
        access_token: TOKENS.task,
        capabilities: { outcomes: true },
        organization_name: org.name,
        workspace_name: name,
        workspace_working_directory: org.workspace(name).attributes['working-directory'] ?? null,
        run_id: run.id,
        run_created_by: 'release-engineer',
        run_message: 'Triggered via UI',
        is_speculative: false,
        vcs_commit_url: hidden.commit && `https://git.test/infra/commit/${hidden.commit}`,
        plan_json_api_url: `${api.origin}${API}plans/${planId}/json-output`,
        configuration_version_download_url: `${api.origin}${API}configuration-versions/${versionId}/download`,
        task_result_callback_url: `${api.origin}${API}task-results/${run.id}/callback?run=${run.id}`,
      };
      const send = async (key: string, overrides: object = {}) => {
        const body = JSON.stringify({ ...task, ...overrides });
        const signature = createHmac('sha512', key).update(body).digest('hex');
        const headers = { 'content-type': 'application/json', 'x-tfc-task-signature': signature };
        return (await fetch(url, { method: 'POST', headers, body })).status;
      };
      return { runId: run.id, send };
    },
    stop: () => {
      api.stop();
      archivist.stop();
    },
  };
}
