import { expect, test } from 'vitest';
import { needsPlainHttpConsent, parseAddress, parseToken } from '../../app/main/s5w/endpoint.ts';

test.each([
  ['files.example.com', 'https://files.example.com'],
  ['  https://Files.Example.com/v1/ \n', 'https://files.example.com'],
  ['"https://example.com/store/v1/check?x=1"', 'https://example.com/store'],
  ['files.example.com:9090/', 'https://files.example.com:9090'],
  ['localhost:9090', 'http://localhost:9090'],
  ['192.168.1.5:9090/v1', 'http://192.168.1.5:9090'],
  ['nas.local:8443', 'https://nas.local:8443'],
  ['[::1]:9090', 'http://[::1]:9090'],
])('the address %j is %s', (typed, address) => {
  expect(parseAddress(typed)).toBe(address);
});

test.each(['', 'ftp://example.com', 'http://', 'two words', 'https://user:secret@example.com'])(
  '%j is no address',
  (typed) => {
    expect(() => parseAddress(typed)).toThrow('not a server address');
  },
);

test.each([
  's5w_ab',
  ' s5w_ab\r\n',
  'Bearer s5w_ab',
  'Authorization: bearer  s5w_ab',
  '"s5w_ab"',
  '\ufeffs5w_ab',
])('the token in %j', (typed) => {
  expect(parseToken(typed)).toBe('s5w_ab');
});

test('a token that would break a header is refused without being repeated', () => {
  expect(() => parseToken('s5w_ab\r\nX-Other: 1')).toThrow(/^The server does not accept the token\.$/);
});

test.each([
  ['http://example.com', true],
  ['http://203.0.113.5:9090', true],
  ['http://10.example.com', true],
  ['http://[2001:db8::1]', true],
  ['https://example.com', false],
  ['http://10.0.0.7', false],
  ['http://nas', false],
  ['http://[fd00::1]', false],
])('plain HTTP consent for %s: %s', (address, isNeeded) => {
  expect(needsPlainHttpConsent(address)).toBe(isNeeded);
});
