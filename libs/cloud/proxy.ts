import { BlockList, isIP } from 'node:net';
import { firstSet, type Environment } from './environment.ts';

export interface ProxySettings {
  http: string | undefined;
  https: string | undefined;
  exceptions: string;
}

export function proxySettings(environment: Environment): ProxySettings {
  return {
    http: firstSet(environment, 'HTTP_PROXY', 'http_proxy'),
    https: firstSet(environment, 'HTTPS_PROXY', 'https_proxy'),
    exceptions: firstSet(environment, 'NO_PROXY', 'no_proxy') ?? '',
  };
}

/**
 * The proxy's URL, or '' to connect directly. Follows Go's rules, as the engines do: Node's libraries
 * read only this process's environment, and know neither address ranges nor the loopback exception.
 */
export function proxyFor(url: URL, settings: ProxySettings): string {
  const secure = url.protocol === 'https:';
  const proxy = secure ? settings.https : settings.http;
  const host = url.hostname.replaceAll(/[[\]]/g, '');
  const port = url.port || (secure ? '443' : '80');
  const exceptions = `localhost,127.0.0.0/8,::1,${settings.exceptions}`.toLowerCase().split(/[\s,]+/);
  if (!proxy || exceptions.some((exception) => covers(exception, host, port))) return '';
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function covers(exception: string, host: string, port: string): boolean {
  const [address = '', bits] = exception.split('/');
  if (bits && isIP(address) && /^\d+$/.test(bits) && Number(bits) <= (isIP(address) === 6 ? 128 : 32)) {
    const family = isIP(address) === 6 ? 'ipv6' : 'ipv4';
    const range = new BlockList();
    range.addSubnet(address, Number(bits), family);
    return range.check(host, family);
  }
  const name = exception.replace(`:${port}`, '').replace(/^\*\./, '.');
  return name === '*' || host === name || (name !== '' && host.endsWith(name.replace(/^\.?/, '.')));
}
