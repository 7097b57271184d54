import { defineConfig } from 'rolldown';

// One small entry whose commands load as chunks, so that `explain` never pays for the server.
export default defineConfig({
  input: { driftline: 'apps/cli/main.ts', 'demo-provider': 'apps/demo/provider/main.ts' },
  platform: 'node',
  transform: { target: 'node20' },
  external: (id) => !/^[.#/\0]|^[A-Za-z]:|^apps\/|^@oxc-project\//.test(id),
  output: { dir: 'dist/node', format: 'esm', chunkFileNames: 'chunks/[name]-[hash].js', cleanDir: true },
});
