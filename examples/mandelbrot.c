/* Draws the Mandelbrot set, with a thread for each pixel. Neighbours leave the loop at different
 * times, and a warp goes on until its last lane has: see the SIMD efficiency fall as --lanes rises.
 *
 *     rvsimt-cc mandelbrot.c -o mandelbrot && rvsimt --stats mandelbrot [PICTURE.ppm]
 */
#include <math.h>
#include <simt.h>
#include <stdio.h>

enum { WIDTH = 768, HEIGHT = 640, TILE = 8, MAX_STEPS = 256 };

static const float PIXEL_SIZE = 1.0f / 256, LEFT = -2.25f, TOP = 1.25f;

typedef struct {
    unsigned char red, green, blue;
} Pixel;

static Pixel picture[HEIGHT][WIDTH];

static int steps_to_escape(float c_real, float c_imaginary)
{
    float real = 0, imaginary = 0;
    int steps = 0;

    for (; steps < MAX_STEPS && real * real + imaginary * imaginary <= 4; steps++) {
        float next_real = real * real - imaginary * imaginary + c_real;

        imaginary = 2 * real * imaginary + c_imaginary;
        real = next_real;
    }
    return steps;
}

/* Black inside the set; outside, from blue through white as the edge comes near. */
static Pixel colour(int steps)
{
    float nearness = steps == MAX_STEPS ? 0 : fminf(sqrtf(steps / 64.0f), 1);
    float squared = nearness * nearness;

    return (Pixel){255 * squared * nearness, 255 * squared, 255 * nearness};
}

static void draw(void *arg)
{
    (void)arg;
    simt_dim3 at = simt_global_id_3d();

    picture[at.y][at.x] = colour(
        steps_to_escape(LEFT + (at.x + 0.5f) * PIXEL_SIZE, TOP - (at.y + 0.5f) * PIXEL_SIZE));
}

static float black_area(void)
{
    int pixels = 0;

    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            pixels += picture[y][x].blue == 0;
    return pixels * PIXEL_SIZE * PIXEL_SIZE;
}

static int save(const char *path)
{
    FILE *file = fopen(path, "wb");

    if (!file)
        return -1;
    fprintf(file, "P6 %d %d 255\n", WIDTH, HEIGHT);

    size_t written = fwrite(picture, sizeof picture, 1, file);
    return fclose(file) == 0 && written == 1 ? 0 : -1;
}

int main(int argc, char **argv)
{
    const char *path = argc > 1 ? argv[1] : "mandelbrot.ppm";
    /* Square blocks keep a warp's pixels close, and so their step counts alike. */
    const simt_launch_config config = {
        .grid = {.x = WIDTH / TILE, .y = HEIGHT / TILE},
        .block = {.x = TILE, .y = TILE},
    };

    if (simt_launch_grid(draw, NULL, &config) < 0)
        return 1;
    if (save(path) < 0) {
        perror(path);
        return 1;
    }

    /* The set's area is about 1.507. Points that escape only after MAX_STEPS add a little. */
    float area = black_area();
    int correct = area > 1.50f && area < 1.55f;
    printf("wrote %s; the set covers %.3f: %s\n", path, area, correct ? "correct" : "wrong");
    return !correct;
}
