import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { S3 } from '@aws-sdk/client-s3';
import { BlobServiceClient, StorageSharedKeyCredential } from '@azure/storage-blob';
import { execa } from 'execa';
import { Client } from 'pg';
import { scratchDatabase } from '../../../scripts/scratch-database.ts';
import { folderDigests, tempFolder, writeFiles } from '../folders.ts';
import { eventually, freePort, labEnvironment, labProgram, type Moto } from '../lab.ts';
import type { Site } from './site.ts';

export function localSite(): Site {
  const folder = tempFolder({ 'a-file': '' });
  const put = async (file: string, text: string) => writeFiles(folder, { [file]: text });
  return {
    folder,
    backend: (name) => ({
      type: 'local',
      settings: { path: `${name}/main.tfstate`, workspace_dir: `${name}/d` },
    }),
    putState: (name, workspace, text) =>
      put(
        workspace === 'default' ? `${name}/main.tfstate` : `${name}/d/${workspace}/terraform.tfstate`,
        text,
      ),
    putLock: (name, record) =>
      put(`${name}/.main.tfstate.lock.info`, JSON.stringify(record)).then(() => record.ID),
    contents: async () => folderDigests(folder),
    broken: { path: 'a-file/main.tfstate' },
    stop() {},
  };
}

export async function s3Site(moto: Moto, locking: 'file' | 'table' | 'both'): Promise<Site> {
  const s3 = new S3({ ...moto.client, forcePathStyle: true });
  const dynamo = new DynamoDB(moto.client);
  const Bucket = `state-${randomBytes(4).toString('hex')}`;
  await s3.createBucket({ Bucket });
  await dynamo.createTable({
    TableName: Bucket,
    KeySchema: [{ AttributeName: 'LockID', KeyType: 'HASH' }],
    AttributeDefinitions: [{ AttributeName: 'LockID', AttributeType: 'S' }],
    BillingMode: 'PAY_PER_REQUEST',
  });
  const locks = {
    ...(locking !== 'table' && { use_lockfile: true }),
    ...(locking !== 'file' && { dynamodb_table: Bucket }),
  };
  return {
    environment: labEnvironment(moto.endpoint),
    backend: (name) => ({
      type: 's3',
      settings: { bucket: Bucket, key: `${name}/state`, region: 'us-east-1', use_path_style: true, ...locks },
    }),
    putState: (name, workspace, Body) =>
      s3.putObject({
        Bucket,
        Body,
        Key: `${workspace === 'default' ? '' : `env:/${workspace}/`}${name}/state`,
      }),
    async putLock(name, record) {
      const Body = JSON.stringify(record);
      const Item = { LockID: { S: `${Bucket}/${name}/state` }, Info: { S: Body } };
      if (locking !== 'table') await s3.putObject({ Bucket, Key: `${name}/state.tflock`, Body });
      if (locking !== 'file') await dynamo.putItem({ TableName: Bucket, Item });
      return record.ID;
    },
    contents: async () => [
      (await s3.listObjectsV2({ Bucket })).Contents,
      (await dynamo.scan({ TableName: Bucket })).Items,
    ],
    broken: { bucket: 'no-such-bucket', dynamodb_table: 'no-such-table' },
    stop() {},
  };
}

export async function azureSite(): Promise<Site> {
  const port = await freePort();
  const key = randomBytes(32).toString('base64');
  const flags = `--blobHost 127.0.0.1 --blobPort ${port} --inMemoryPersistence --disableTelemetry --skipApiVersionCheck --silent`;
  const azurite = execa(labProgram('azurite', 'azurite-blob'), flags.split(' '), {
    cwd: tempFolder(),
    env: { AZURITE_ACCOUNTS: `lab:${key}` },
    stdio: 'ignore',
    reject: false,
  });
  const endpoint = `http://127.0.0.1:${port}/lab`;
  await eventually(() => fetch(endpoint));
  const container = new BlobServiceClient(
    endpoint,
    new StorageSharedKeyCredential('lab', key),
  ).getContainerClient('states');
  await container.create();
  return {
    environment: { AZURE_STORAGE_SERVICE_ENDPOINT: endpoint, ARM_ACCESS_KEY: key },
    backend: (key) => ({
      type: 'azurerm',
      settings: { storage_account_name: 'lab', container_name: 'states', key },
    }),
    putState: (name, workspace, text) =>
      container
        .getBlockBlobClient(workspace === 'default' ? name : `${name}env:${workspace}`)
        .upload(text, text.length),
    async putLock(name, record) {
      const blob = container.getBlobClient(name);
      await blob.getBlobLeaseClient(record.ID).acquireLease(-1);
      const terraformlockid = Buffer.from(JSON.stringify(record)).toString('base64');
      if (record.Who) await blob.setMetadata({ terraformlockid }, { conditions: { leaseId: record.ID } });
      return record.ID;
    },
    async contents() {
      const blobs = [];
      for await (const { name, properties } of container.listBlobsFlat())
        blobs.push([name, properties.etag, properties.leaseStatus]);
      return blobs;
    },
    broken: { container_name: 'no-such-container' },
    stop: () => (azurite.kill('SIGKILL'), azurite),
  };
}

export async function pgSite(): Promise<Site> {
  const database = await scratchDatabase();
  const client = new Client(database.url);
  await client.connect();
  const conn_str = `host='${client.host}' port=${client.port} user=${client.user} dbname=${client.database} sslmode=disable`;
  await client.query('CREATE SEQUENCE global_states_id_seq AS bigint');
  return {
    backend: (schema_name) => ({ type: 'pg', settings: { conn_str, schema_name } }),
    async putState(name, workspace, text) {
      await client.query(`CREATE SCHEMA IF NOT EXISTS "${name}"; CREATE TABLE IF NOT EXISTS "${name}".states
        (id bigint PRIMARY KEY DEFAULT nextval('public.global_states_id_seq'), name text UNIQUE, data text)`);
      const insert = `INSERT INTO "${name}".states (name, data) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET data = $2`;
      await client.query(insert, [workspace, text]);
    },
    async putLock(name) {
      await client.query(`SELECT pg_advisory_lock(id) FROM "${name}".states WHERE name = 'default'`);
      const { rows } = await client.query(
        'SELECT pid, backend_start FROM pg_stat_activity WHERE pid = pg_backend_pid()',
      );
      return `pid-${rows[0].pid}-${rows[0].backend_start.getTime()}`;
    },
    contents: async () =>
      (await client.query("SELECT database_to_xml(true, false, '')::text, count(*) FROM pg_namespace")).rows,
    broken: { conn_str: 'postgres://reader:planted-secret@127.0.0.1:1/states' },
    stop: () => client.end().then(() => database[Symbol.asyncDispose]()),
  };
}

export async function consulSite(): Promise<Site> {
  const [http, server, serf_lan] = [await freePort(), await freePort(), await freePort()];
  const ports = { http, server, serf_lan, serf_wan: -1, dns: -1, grpc: -1 };
  const folder = tempFolder({ 'agent.json': JSON.stringify({ ports, disable_update_check: true }) });
  const args = ['agent', '-dev', '-bind=127.0.0.1', `-config-file=${path.join(folder, 'agent.json')}`];
  const agent = execa(labProgram('consul'), args, {
    env: { CHECKPOINT_DISABLE: '1' },
    stdio: 'ignore',
    reject: false,
  });
  const call = async (method: string, route: string, body?: string | Uint8Array<ArrayBuffer>) => {
    const response = await fetch(`http://127.0.0.1:${http}/v1/${route}`, { method, body });
    if (!response.ok) throw new Error(await response.text());
    return response.json() as any;
  };
  await eventually(() => call('PUT', 'session/create'));
  await call('PUT', 'kv/other', 'data');
  return {
    backend: (name) => ({
      type: 'consul',
      settings: { address: `127.0.0.1:${http}`, path: `states/${name}` },
    }),
    putState: (name, workspace, text) =>
      workspace === 'default'
        ? call('PUT', `kv/states/${name}`, text)
        : call('PUT', `kv/states/${name}-env:${workspace}`, gzipSync(text)),
    async putLock(name, record) {
      const { ID } = await call('PUT', 'session/create');
      await call('PUT', `kv/states/${name}/.lock?acquire=${ID}`);
      await call('PUT', `kv/states/${name}/.lockinfo`, JSON.stringify({ ...record, ID }));
      return ID;
    },
    contents: () => Promise.all([call('GET', 'kv/?recurse'), call('GET', 'session/list')]),
    broken: { datacenter: 'nowhere', access_token: 'planted-secret' },
    stop: () => (agent.kill('SIGKILL'), agent),
  };
}
