/* A scalar lattice with free edges: leapfrog, fused into one vector loop along each row.
 * grid LENGTH ROWS LAYERS STEPS compares the second body of the second row. */
#include "common.h"

static const double h = 0.05;
static long length, rows, layers;

/* A missing neighbour is given as the body itself, which pulls with no force. */
static inline void step_row(int is_flat, long row, long layer, double kick, double *u, double *next, double *v) {
    long first = 1 + (layer * rows + row) * length, last = first + length - 1, area = rows * length;
    long north = row + 1 < rows ? length : 0, south = row ? -length : 0;
    long up = layer + 1 < layers ? area : 0, down = layer ? -area : 0;
#define STEP_BODY(n, west, east)                                                           \
    do {                                                                                   \
        double sum = u[n + west] + u[n + east] + u[n + north] + u[n + south];              \
        double pull = is_flat ? sum - 4 * u[n] : sum + u[n + up] + u[n + down] - 6 * u[n]; \
        v[n] += kick * pull;                                                               \
        next[n] = u[n] + h * v[n];                                                         \
    } while (0)
    STEP_BODY(first, 0, 1);
    /* Wider vectors would leave too much of a short row to the scalar remainder. */
#pragma omp simd simdlen(4)
    for (long n = first + 1; n < last; n++) STEP_BODY(n, -1, 1);
    STEP_BODY(last, -1, 0);
}

int main(int count, char **arguments) {
    if (count != 5) return 2;
    length = atol(arguments[1]);
    rows = atol(arguments[2]);
    layers = atol(arguments[3]);
    long steps = atol(arguments[4]), bodies = length * rows * layers;
    double *u = array(bodies), *next = array(bodies), *v = array(bodies);
    for (long n = 0; n < bodies; n++) u[n + 1] = displaced(n % length + n / length % rows + n / length / rows);
    double began = omp_get_wtime();
    for (long step = 0; step < steps; step++) {
        double kick = step ? h : h / 2;
        for (long layer = 0; layer < layers; layer++)
            for (long row = 0; row < rows; row++)
                if (layers == 1) step_row(1, row, layer, kick, u, next, v);
                else step_row(0, row, layer, kick, u, next, v);
        swap(&u, &next);
    }
    printf("%.12g %.17g\n", (omp_get_wtime() - began) / steps, u[length + 2]);
}
