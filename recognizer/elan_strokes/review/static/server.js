// Talking to server.py. Addresses are relative, so they carry the secret.

/** The server said no, in a sentence for the user. `stale` means that another tab was quicker. */
export class Refusal extends Error {
  constructor(message, stale) {
    super(message);
    this.stale = stale;
  }
}

export async function request(address, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(address, options).catch(() => {
    throw new Refusal("The review has stopped. Your decisions are saved: start it again to go on.");
  });
  if (!response.ok) throw new Refusal(await response.text(), response.status === 409);
  return response;
}

export const ask = async (address, body) => (await request(address, body)).json();

export async function download(address, name) {
  const href = URL.createObjectURL(await (await request(address)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
}
