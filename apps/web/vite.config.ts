import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  plugins: [react()],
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
