import { expandVariables } from '#config/variables';
import { SendError } from './sender.ts';

/** A secret that came from a file often ends in a newline. */
export function expandSetting(text: string): string {
  return expandVariables(text).trim();
}

/** `schemes` is such as `['http:', 'https:']`. */
export function expandUrl(text: string, setting: string, schemes: string[]): URL {
  const url = URL.parse(expandSetting(text));
  if (url && schemes.includes(url.protocol)) return url;
  throw new SendError(`${setting} is not a URL that starts with ${schemes.join('// or ')}//.`);
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}
