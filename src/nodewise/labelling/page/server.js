export const tab = crypto.randomUUID();
export const [CONFLICT, UNUSUAL] = [409, 422];

export async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    const message = "nodewise is not answering. Every confirmed label is saved: start it again and open its new address.";
    throw Object.assign(new Error(message), { status: 0 });
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response;
}

export async function call(name, fields) {
  return (await request(`api/${name}`, { method: "POST", body: JSON.stringify(fields) })).json();
}

addEventListener("pagehide", () => navigator.sendBeacon("api/leave", JSON.stringify({ tab })));
