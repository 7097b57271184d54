import { expect, test } from 'vitest';
import { proxyFor, proxySettings } from './proxy.ts';

test.each([
  ['https://s3.example.com', '', true],
  ['http://s3.example.com', '', false],
  ['https://127.0.0.1:9000', '', false],
  ['https://[::1]', '', false],
  ['https://s3.example.com', '*', false],
  ['https://s3.example.com', 'other.com, Example.com', false],
  ['https://s3.example.com', '*.example.com', false],
  ['https://example.com', '.example.com', true],
  ['https://notexample.com', 'example.com', true],
  ['https://example.com', 'example.com:443', false],
  ['https://example.com:8443', 'example.com:443', true],
  ['https://10.1.2.3', '10.0.0.0/8', false],
  ['https://11.1.2.3', '10.0.0.0/8,10.0.0.0/99,10.0.0.0/x', true],
])('%s with NO_PROXY=%s goes through the proxy: %s', (url, no_proxy, proxied) => {
  const settings = proxySettings({ https_proxy: 'proxy:3128', no_proxy });
  expect(proxyFor(new URL(url), settings)).toBe(proxied ? 'http://proxy:3128' : '');
});
