/**
 * Sent with the window's page by both hosts. React and React Aria set styles through the CSSOM, which a policy
 * does not restrict, so inline styles need no exception. `'self'` covers the WebSocket to the page's own origin.
 */
export const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "font-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');
