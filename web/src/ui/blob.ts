export const dataURL = (blob: Blob, name: string) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(new Error(`${name} can't be read. Check its permissions, and choose it again.`));
    reader.readAsDataURL(blob);
  });

export const base64 = async (blob: Blob, name: string) => (await dataURL(blob, name)).split(",")[1] ?? "";
