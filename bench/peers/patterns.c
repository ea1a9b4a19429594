/* Chains without damping, of several patterns: leapfrog, fused into one vector loop.
 * patterns BODIES STEPS [CASES] takes the cases in turn, at amplitudes that rise to the full one.
 * Define one of CUBIC, ON_SITE, YOSHIDA, SINE, SECOND, RESONATOR, ALTERNATING. */
#include "common.h"

static const double h = 0.05;
#ifdef YOSHIDA
static const double shares[] = {1.3512071919596578, -1.7024143839193153, 1.3512071919596578};
#else
static const double shares[] = {1};
#endif

#if defined CUBIC
#define TENSION(spring, d) cubic(d)
#elif defined ALTERNATING
#define TENSION(spring, d) ((d) > least[spring] ? (d) : least[spring])
#else
#define TENSION(spring, d) (d)
#endif

static double *stiffness, *least, *resonator_u, *resonator_v;

static void kick_and_drift(long bodies, double kick, double drift, const double *restrict from, double *restrict to,
                           double *restrict v) {
#pragma omp simd
    for (long n = 1; n <= bodies; n++) {
        double u = from[n], pull = TENSION(n + 1, from[n + 1] - u) - TENSION(n, u - from[n - 1]);
#if defined ON_SITE
        pull -= u * u * u;
#elif defined YOSHIDA
        pull -= u * (stiffness[n] + u * u);
#elif defined SINE
        pull -= 0.1 * sin(u);
#elif defined SECOND
        pull += 0.5 * (from[n + 2] + from[n - 2] - 2 * u);
#elif defined RESONATOR
        double tension = 0.5 * (resonator_u[n] - u);
        pull += tension;
        resonator_v[n] -= kick / 0.25 * tension;
        resonator_u[n] += drift * resonator_v[n];
#endif
        v[n] += kick * pull;
        to[n] = u + drift * v[n];
    }
#ifdef SECOND
    /* The loop took the walls for second neighbours, which they are not. */
    const long ends[] = {1, 2, bodies - 1, bodies};
    for (int end = 0; end < 4; end++) {
        long n = ends[end];
        v[n] += kick * 0.5 * from[n];
        to[n] = from[n] + drift * v[n];
    }
#endif
}

int main(int count, char **arguments) {
    if (count < 3) return 2;
    long bodies = atol(arguments[1]), steps = atol(arguments[2]), cases = count > 3 ? atol(arguments[3]) : 1;
    double *u = array(bodies), *next = array(bodies), *v = array(bodies), *start = array(bodies);
    stiffness = array(bodies);
    least = array(bodies);
    resonator_u = array(bodies);
    resonator_v = array(bodies);
    for (long n = 1; n <= bodies + 1; n++) {
        start[n] = displaced(n);
        stiffness[n] = 1.5 + cos(3.0 * n);
        /* Every other spring is a cable, which never pushes. */
        least[n] = n % 2 ? -INFINITY : 0;
    }
    double began = omp_get_wtime();
    for (long number = 1; number <= cases; number++) {
        for (long n = 1; n <= bodies; n++) {
            u[n] = start[n] * number / cases;
            v[n] = 0;
        }
        double before = 0;
        for (long step = 0; step < steps; step++)
            for (size_t stage = 0; stage < sizeof shares / sizeof *shares; stage++) {
                kick_and_drift(bodies, h * (before + shares[stage]) / 2, h * shares[stage], u, next, v);
                swap(&u, &next);
                before = shares[stage];
            }
    }
    printf("%.12g %.17g\n", (omp_get_wtime() - began) / steps, u[PROBE]);
}
