import { brotliCompressSync } from 'node:zlib';
import react from '@vitejs/plugin-react';
import { defineConfig, type Plugin } from 'vite';

/** Compressing once is smaller than compressing for each request, and spares the server. */
const precompress: Plugin = {
  name: 'precompress',
  async writeBundle({ dir }, bundle) {
    for (const name of Object.keys(bundle).filter((one) => /\.(js|css)$/.test(one))) {
      await this.fs.writeFile(
        `${dir}/${name}.br`,
        brotliCompressSync(await this.fs.readFile(`${dir}/${name}`)),
      );
    }
  },
};

export default defineConfig({
  plugins: [react(), precompress],
  // The server replaces this text with each request's own nonce.
  html: { cspNonce: 'CSP_NONCE' },
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    cssCodeSplit: false,
    reportCompressedSize: false,
    // What counts is the compressed first load, which bench/pages.ts measures.
    chunkSizeWarningLimit: 700,
  },
});
