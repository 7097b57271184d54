import { defineConfig } from 'rolldown';

// What the daemon or most commands load. Node takes longer to find a library's many small files than to run them.
const BUNDLED = `
  @aws-crypto @aws-sdk @exodus @fastify @humanwhocodes @msgpack @nestjs @prisma/adapter-pg @smithy bullmq commander
  cron-parser csv-stringify d3-array diff env-paths es-toolkit execa fastify got lossless-json lru-cache luxon p-limit
  p-retry p-throttle p-timeout pg picomatch pino prom-client proper-lockfile protobufjs reflect-metadata rxjs semver
  tinyglobby yaml zod`
  .trim()
  .split(/\s+/);
// Nest and BullMQ load these only where they are used.
const OPTIONAL =
  /^(@nestjs\/(microservices|websockets|platform-(express|socket\.io))|@fastify\/(view|multipart)|msgpackr-extract|class-(validator|transformer)|ioredis|pg-native|swagger-ui-dist)(\/|$)/;
const OURS = /^[.#/\0]|^[A-Za-z]:|^apps\/|^@oxc-project\//;

function isExternal(id: string, importer = ''): boolean {
  if (OPTIONAL.test(id)) return true;
  const isBundled = BUNDLED.some((name) => id === name || id.startsWith(`${name}/`));
  return !OURS.test(id) && !isBundled && !importer.includes('node_modules');
}

// One small entry whose commands load as chunks, so that `explain` never pays for the server.
export default defineConfig({
  input: { driftline: 'apps/cli/main.ts', 'demo-provider': 'apps/demo/provider/main.ts' },
  platform: 'node',
  transform: { target: 'node20' },
  external: isExternal,
  output: { dir: 'dist/node', format: 'esm', chunkFileNames: 'chunks/[name]-[hash].js', cleanDir: true },
});
