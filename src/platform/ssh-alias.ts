/** An alias that is plain text to ssh, to every shell and in a URI. */
export const HOST_ALIAS = /^[A-Za-z0-9][A-Za-z0-9._-]*$/;
