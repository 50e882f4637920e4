// What is made of the answers that Azure and ssh give.
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { azFailure } from "../../src/azure/arm/failure.ts";
import { checkedEndpoint } from "../../src/azure/endpoint.ts";
import { forgetHostKey, loginFailure } from "../../src/azure/ssh/login.ts";
import { instance } from "../support/azure/cloud.ts";

const compute = (options = {}) => ({ name: "ci", ...instance("ci", options).properties.properties });

test.each([
  ['ERROR: Not Found({"error":{"code":"UserError","message":"Forbidden"}})', "azure-not-found"],
  ['WARNING: an update is available\r\nERROR: Not Found({"error":{}})\r\n', "azure-not-found"],
  ["ERROR: Not Found\n", "azure-not-found"],
  ['Forbidden({"error":{"code":"AuthorizationFailed","message":"Not Found, or run az login"}})', "azure-forbidden"],
  ['ERROR: Unauthorized({"error":{"code":"ExpiredAuthenticationToken"}})', "azure-login"],
  ['ERROR: Unauthorized({"error":{"code":"InvalidAuthenticationTokenTenant"}})', "azure-login"],
  ["ERROR: AADSTS70043: The refresh token has expired", "azure-login"],
  ["ERROR: Too Many Requests({})", "azure-throttled"],
  ['ERROR: Bad Request({"error":{"code":"NoRegisteredProviderFound"}})', "azure-failed"],
  ["No answer within 120 s.", "azure-failed"],
])("az saying %j is %s", (stderr, code) => {
  expect(azFailure(stderr, "workspace research").details.code).toBe(code);
});

test.each([
  [{}, {}, { address: "127.0.0.1", port: 50_000, private: false }],
  [{ port: null, user: null }, {}, { port: 22, user: "azureuser" }],
  [{ network: "private" }, {}, { address: "127.0.0.1", port: 22, private: true }],
  [{}, { private: true }, { address: "127.0.0.2", port: 22, private: true }],
  [{}, { private: true, port: 2222 }, { port: 2222 }],
])("an instance with %j, asked with %j, is at %j", (options, route, expected) => {
  expect(checkedEndpoint(compute(options), route)).toMatchObject(expected);
});

test("an address or user holding anything that ssh would interpret is refused", async () => {
  const special = fc.constantFrom("\n", "\r", " ", "\t", "%", '"', "'", "#", "=", "$", "\\", "\0");
  const addresses = fc.constantFrom("127.0.0.1", "::1", "fe80::1");
  const property = fc.property(addresses, special, fc.stringMatching(/^[a-z]{0,5}$/), (address, character, tail) => {
    const connectivityEndpoints = { publicIpAddress: address + character + tail };
    expect(() => checkedEndpoint({ ...compute(), connectivityEndpoints }, {})).toThrow("not an IP address");
    expect(() => checkedEndpoint(compute({ user: `me${character}${tail}` }), {})).toThrow("not a user name");
  });
  await fc.assert(property);
});

test.each([0, 65_536, 22.5, -1])("port %p is refused", (port) => {
  expect(() => checkedEndpoint(compute({ port }), {})).toThrow("not a port number");
});

test("a bad --port is not blamed on Azure", () => {
  expect(() => checkedEndpoint(compute(), { port: 70_000 })).toThrow("--port 70000");
});

test.each([
  ["JobRunning", false, "only just started"],
  ["Running", true, "join its virtual network"],
  ["Stopping", false, "Start it"],
  ["UserSettingUp", false, "Wait until"],
  ["SomethingNew", false, "Look at it"],
])("no answer from an instance that is %s (private: %p) says: %s", (state, isPrivate, advice) => {
  const endpoint = { address: "127.0.0.1", port: 22, user: "me", private: isPrivate };
  const target = { name: "ci", state, identity_file: "/key", config: "/config", ...endpoint };
  expect(loginFailure(target, "Connection timed out").details.next).toContain(advice);
});

test("known_hosts has a host on port 22 under its bare address", () => {
  expect(forgetHostKey("127.0.0.1", 22)).toBe("ssh-keygen -R 127.0.0.1");
});
