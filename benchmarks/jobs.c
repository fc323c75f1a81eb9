/* The jobs of jobs.py that C can do. The stage is the snapshot in stage.bin. */
#include <math.h>
#include <time.h>

#include "carom.h"

#define JOB(text) else if (!strcmp(name, text))
#define EACH for (i = 0; i < n; i++)

static char image[1 << 27];
static double numbers[1 << 22], corners[1 << 22];
static carom_handle balls[1 << 20], crates[1 << 20];
static int64_t image_size;

static int64_t ok(int64_t result) {
    if (result < 0) exit(fprintf(stderr, "A call failed with %d.\n", (int)result));
    return result;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

static carom_vec spot(int i, double z) {
    return carom_xyz(sqrt(i + 1) * cos(2.399963 * i), sqrt(i + 1) * sin(2.399963 * i), z);
}

static carom_handle cast(carom_world *world, carom_vec origin) {
    carom_cast_def ray = carom_default_cast_def();
    carom_hit hit;
    ray.origin = origin, ray.direction = carom_xyz(0.1, 0, -1);
    return ok(carom_cast(world, &ray, &hit));
}

/* Returns 0 for a job that C doesn't have. */
static int work(const char *name, carom_world *world, int n) {
    carom_ball_def soccer = carom_ball_soccer();
    carom_launch_def launch = carom_default_launch_def();
    carom_shape_def shape = carom_default_shape_def();
    carom_attractor_def field = carom_default_attractor_def();
    union { carom_ball_state state; carom_contact_list contacts; carom_shot_result shot; } out;
    int i, side = (int)sqrt(n - 1) + 2;

    launch.velocity = carom_xyz(1, 0, 0), field.strength = 1, field.reach = 0.5;
    shape.shape = CAROM_BOX, shape.box.size = carom_xyz(0.5, 0.5, 0.5), shape.sensor = !strcmp(name, "add_sensors");
    if (!strcmp(name, "frames") || !strcmp(name, "swing") || !strcmp(name, "hinges"))
        for (i = 0; i < 30; i++) ok(carom_advance(world, 1.0 / 60)), carom_read(world, 0, numbers, sizeof numbers);
    JOB("add_balls") EACH launch.position = spot(i, 1), ok(carom_add_ball(world, &soccer, &launch));
    JOB("remove_balls") EACH ok(carom_remove(world, balls[i]));
    JOB("kick") EACH ok(carom_kick(world, balls[i], carom_xyz(1, 2, 3), carom_none()));
    JOB("push") EACH ok(carom_push(world, balls[i], carom_xyz(1, 2, 3), carom_xyz(0, 0, 0)));
    JOB("resize") EACH ok(carom_resize(world, balls[i], 0.15, 0.5, 0));
    JOB("tether") EACH ok(carom_tether(world, balls[i], spot(i, 2), 1.1, 0));
    JOB("states") EACH ok(carom_state(world, balls[i], &out.state));
    JOB("contacts") EACH ok(carom_contacts(world, balls[i], &out.contacts));
    JOB("add_solids") EACH shape.box.center = spot(i, 0.25), ok(carom_add_solid(world, &shape, 1));
    JOB("add_sensors") EACH shape.box.center = spot(i, 0.25), ok(carom_add_solid(world, &shape, 1));
    JOB("add_fields") EACH field.center = spot(i, 1), ok(carom_add_attractor(world, &field));
    JOB("move_solids") EACH ok(carom_move(world, crates[i], carom_xyz(0.1, 0, 0)));
    JOB("casts") EACH cast(world, spot(i, 3));
    JOB("mesh") {
        for (i = 0; i < n + 2; i++) ((carom_vec *)numbers)[i] = carom_xyz(i * 0.01, i % 2, 1 + 0.1 * sin(i * 0.1));
        for (i = 0; i < 3 * n; i++) corners[i] = i / 3 + i % 3;
        shape.shape = CAROM_MESH, shape.mesh = (carom_mesh_def){{numbers, 3 * n + 6, 3}, {corners, 3 * n, 3}};
        ok(carom_add_solid(world, &shape, 1));
    }
    JOB("terrain") {
        for (i = 0; i < side * side; i++) numbers[i] = 0.1 * sin(i * 0.7);
        shape.shape = CAROM_TERRAIN, shape.terrain = (carom_terrain_def){{numbers, side * side, side}, {100, 100}, {0, 0, 1}};
        ok(carom_add_solid(world, &shape, 1));
    }
    JOB("copy_world") carom_destroy(carom_copy(world));
    JOB("save") ok(carom_snapshot(world, image, sizeof image));
    JOB("load") ok(carom_restore(world, image, image_size));
    JOB("breaks") EACH {
        carom_world *table = carom_copy(world);
        ok(carom_kick(table, balls[0], carom_xyz(12, 0.002 * i, 0), carom_none())), ok(carom_run(table, CAROM_UNSET));
        carom_destroy(table);
    }
    JOB("simulate") EACH {
        launch.velocity = carom_xyz(20, 0.01 * i, 10);
        ok(carom_simulate(world, &soccer, &launch, CAROM_UNSET, 0, &out.shot));
    }
    else return 0;
    return 1;
}

int main(void) {
    char name[100];
    int i, n;
    double patience;
    while (scanf("%99s %d %lf", name, &n, &patience) == 3) {
        FILE *file = fopen("stage.bin", "rb");
        carom_world *stage;
        double least = NAN, began = now();
        image_size = fread(image, 1, sizeof image, file), fclose(file);
        ok(carom_create(NULL, &stage)), ok(carom_restore(stage, image, image_size));
        ok(carom_balls(stage, balls, sizeof balls));
        if (!strcmp(name, "move_solids")) EACH crates[i] = cast(stage, spot(i, 0.6));
        for (i = 0; i < 2 || now() - began < patience; i++) {
            carom_world *fresh = carom_copy(stage);
            double start = now();
            if (work(name, fresh, n)) least = fmin(least, now() - start);
            carom_destroy(fresh);
        }
        carom_destroy(stage);
        printf("%g\n", least), fflush(stdout);
    }
    return 0;
}
