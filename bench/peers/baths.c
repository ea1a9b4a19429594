/* A cubic chain with Langevin baths, by the leapfrog form of Gronbech-Jensen and Farago's method.
 * baths BODIES STEPS [TEMPERATURE] also prints the kinetic energy. Define ENDS or ALL. */
#include <stdint.h>

#include "common.h"

static const double h = 0.05, friction = 1;

/* From -1 to 1, by SplitMix64. */
static inline double uniform(void) {
    static uint64_t state;
    uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (int64_t)(bits ^ bits >> 31) * 0x1p-63;
}

/* Two normal numbers, by Marsaglia's polar method. */
static inline void draw(double deviation, double *first, double *second) {
    double x, y, square;
    do {
        x = uniform();
        y = uniform();
        square = x * x + y * y;
    } while (square >= 1 || square == 0);
    double scale = deviation * sqrt(-2 * log(square) / square);
    *first = scale * x;
    *second = scale * y;
}

static inline double pull(const double *u, long n) { return cubic(u[n + 1] - u[n]) - cubic(u[n] - u[n - 1]); }

static inline void step_in_bath(long n, double kick, double noise, const double *from, double *to, double *v) {
    double mean = (v[n] + kick * pull(from, n) + noise) * (1 / (1 + friction * h / 2));
    to[n] = from[n] + h * mean;
    v[n] = (1 - friction * h / 2) * mean + noise;
}

int main(int count, char **arguments) {
    if (count < 3) return 2;
    long bodies = atol(arguments[1]), steps = atol(arguments[2]);
    double temperature = count > 3 ? atof(arguments[3]) : 1, deviation = sqrt(friction * temperature * h / 2);
    double *u = array(bodies), *next = array(bodies), *v = array(bodies), *noise = array(bodies);
    for (long n = 1; n <= bodies; n++) u[n] = displaced(n);
    double began = omp_get_wtime();
    for (long step = 0; step < steps; step++) {
        double kick = step ? h : h / 2;
#ifdef ALL
        for (long n = 1; n <= bodies; n += 2) draw(deviation, &noise[n], &noise[n + 1]);
#pragma omp simd
        for (long n = 1; n <= bodies; n++) step_in_bath(n, kick, noise[n], u, next, v);
#else
        draw(deviation, &noise[1], &noise[bodies]);
        step_in_bath(1, kick, noise[1], u, next, v);
        step_in_bath(bodies, kick, noise[bodies], u, next, v);
#pragma omp simd
        for (long n = 2; n < bodies; n++) {
            v[n] += kick * pull(u, n);
            next[n] = u[n] + h * v[n];
        }
#endif
        swap(&u, &next);
    }
    double seconds = omp_get_wtime() - began, kinetic = 0;
    for (long n = 1; n <= bodies; n++) kinetic += pow(v[n] + h / 2 * pull(u, n), 2) / 2;
    printf("%.12g %.17g %.17g\n", seconds / steps, u[PROBE], kinetic);
}
