import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { tempFolder } from './folders.ts';
import { labEnvironment } from './lab.ts';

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

/** Stands before moto, and has provider 5.84.0 read instances' subnets as ARNs. The real release does not. */
export async function startRegressionProxy(moto: string) {
  const server = createServer((request, response) => {
    const relay = async () => {
      const body = await buffer(request);
      const { host: _, connection: __, ...headers } = request.headers as Record<string, string>;
      const answer = await fetch(moto + request.url, {
        method: request.method,
        headers,
        ...(body.length > 0 && { body: new Uint8Array(body) }),
      });
      const regressed =
        headers['user-agent']?.includes(AGENT_OF_5_84) &&
        new URLSearchParams(body.toString()).get('Action') === 'DescribeInstances';
      const text = await answer.text();
      response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') ?? 'text/xml' });
      response.end(
        regressed
          ? text.replaceAll('<subnetId>', '<subnetId>arn:aws:ec2:us-east-1:123456789012:subnet/')
          : text,
      );
    };
    relay().catch(() => response.destroy());
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
