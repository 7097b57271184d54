import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { tempFolder } from './folders.ts';
import { labEnvironment } from './lab.ts';
import { serveLoopback, type Answer, type Call } from './loopback.ts';

export const LOCK_FILE = '.terraform.lock.hcl';

export const versionsFile = (constraint: string) => `terraform {
  required_providers {
    aws = {
      source  = "registry.terraform.io/hashicorp/aws"
      version = "${constraint}"
    }
  }
}
`;

/** Initialises a folder under `constraint`, and gives a way to run the engine there. */
export async function initialised(endpoint: string, constraint: string, files: Record<string, string> = {}) {
  const cwd = tempFolder({ 'versions.tf': versionsFile(constraint), ...files });
  const terraform = execa({ cwd, env: labEnvironment(endpoint), extendEnv: false });
  await terraform`terraform init`;
  return { terraform, read: (file: string) => readFileSync(path.join(cwd, file), 'utf8') };
}

/** What init locks under `constraint`. Ask for it beside an apply, which mostly waits for moto's instances. */
export async function lockFileFor(constraint: string) {
  return (await initialised('http://127.0.0.1:1', constraint)).read(LOCK_FILE);
}

/** The files of one applied workspace for each of `codes`. They are applied as one root, for one provider start. */
export async function appliedWorkspaces(endpoint: string, version: string, codes: Record<string, string>) {
  const modules = Object.keys(codes).map((name) => `module "${name}" {\n  source = "./${name}"\n}\n`);
  const files = Object.entries(codes).map(([name, code]) => [`${name}/main.tf`, code]);
  const root = await initialised(endpoint, version, {
    'main.tf': modules.join(''),
    ...Object.fromEntries(files),
  });
  await root.terraform`terraform apply -auto-approve -parallelism=60`;
  const state = JSON.parse(root.read('terraform.tfstate'));
  return Object.entries(codes).map(([name, code]) => {
    const resources = state.resources
      .filter(({ module }: any) => module === `module.${name}`)
      .map(({ module: _, ...resource }: any) => resource);
    const own = JSON.stringify({ ...state, lineage: randomUUID(), resources }).replaceAll(
      `"module.${name}.`,
      '"',
    );
    return { name, files: { 'main.tf': code, [LOCK_FILE]: root.read(LOCK_FILE), 'terraform.tfstate': own } };
  });
}

/** conda-forge's builds all call themselves "dev", so 5.84.0 is known by the EC2 client that it was built with. */
const AGENT_OF_5_84 = 'api/ec2#1.199.1';

/** Stands before moto until the test ends. `rewrite` gets each call and moto's answer, and gives the one to send. */
export async function startMotoProxy(
  moto: string,
  rewrite: (call: Call & { action: string | null }, answer: [status: number, text: string]) => Answer,
) {
  const proxy = await serveLoopback(async (call) => {
    const { host: _, connection: __, ...headers } = call.headers as Record<string, string>;
    const answer = await fetch(moto + call.url.pathname + call.url.search, {
      method: call.method,
      headers,
      ...(call.body.length > 0 && { body: new Uint8Array(call.body) }),
    });
    const action = new URLSearchParams(call.body.toString()).get('Action');
    const [status, text] = rewrite({ ...call, action }, [answer.status, await answer.text()]);
    const type = { 'content-type': answer.headers.get('content-type') ?? 'text/xml' };
    // Compressed for the reason that moto-server.py gives.
    return headers['accept-encoding']?.includes('gzip')
      ? [status, gzipSync(String(text)), { ...type, 'content-encoding': 'gzip' }]
      : [status, text, type];
  });
  onTestFinished(proxy.stop);
  return proxy.origin;
}

/** Has provider 5.84.0 read instances' subnets as ARNs. The real release does not. */
export function startRegressionProxy(moto: string) {
  return startMotoProxy(moto, ({ action, headers }, [status, text]) =>
    action === 'DescribeInstances' && headers['user-agent']?.includes(AGENT_OF_5_84)
      ? [status, text.replaceAll('<subnetId>', '<subnetId>arn:aws:ec2:us-east-1:123456789012:subnet/')]
      : [status, text],
  );
}
