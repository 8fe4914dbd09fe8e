// Reading the pixels of an exported picture.
import sharp from "sharp";

/** The colours between two shares of a picture's height. */
export async function colours(image, top, bottom) {
  const { data, info } = await image.removeAlpha().raw().toBuffer({ resolveWithObject: true });
  const found = new Set();
  for (let at = Math.floor(top * info.height) * info.width; at < bottom * info.height * info.width; at++) found.add(data.readUIntBE(3 * at, 3));
  return found;
}

/** The share of the pixels in which two pictures plainly differ, once both are small enough to blur their letters. */
export async function difference(...files) {
  const [one, other] = await Promise.all(files.map((file) => sharp(file).resize(175, 90, { fit: "fill" }).removeAlpha().raw().toBuffer()));
  return one.filter((value, at) => Math.abs(value - other[at]) > 64).length / one.length;
}
