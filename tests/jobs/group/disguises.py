"""Ways to make strangers look alike. LFW's faces all lie at about the same place in their photos."""

from PIL import Image, ImageDraw


def dark(image):
    return image.point(lambda level: round(level * 0.1))


def sunglasses(image):
    pen = ImageDraw.Draw(image := image.copy())
    for x in (103, 147):
        pen.ellipse((x - 20, 99, x + 20, 129), fill=(15, 15, 20))
    pen.line((78, 108, 172, 108), fill=(15, 15, 20), width=4)
    return image


def mask(image):
    outline = [(80, 132), (125, 124), (170, 132), (164, 172), (125, 196), (86, 172)]
    ImageDraw.Draw(image := image.copy()).polygon(outline, fill=(150, 195, 225))
    return image


def collage(images):
    sheet = Image.new("RGB", (400, 400))
    for place, image in enumerate(images):
        sheet.paste(image.resize((200, 200)), (200 * (place % 2), 200 * (place // 2)))
    return sheet
