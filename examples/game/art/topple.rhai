// Ten bricks stand on a table. Knock them all off it in as few throws as you can.

fn start() {
    this.bricks = [];
    this.shots = [];
    this.throws = 0;
    for row in 0..4 {
        for column in 0..4 - row {
            this.bricks.push(create("brick", [0.44 * column + 0.22 * row - 0.66, 1.2 + 0.4 * row, 0]));
        }
    }
}

fn step(seconds) {
    if pressed("again") {
        for name in this.bricks + this.shots {
            destroy(name);
        }
        this.start();
    }

    let on_table = this.bricks.filter(|name| position(name)[1] > 1.0).len;
    if on_table > 0 && pressed("use") {
        if this.shots.len == 8 {
            destroy(this.shots.shift());
        }
        let eye = camera().position;
        let forward = camera().forward;
        let shot = create("shot", [eye[0] + forward[0], eye[1] + forward[1] - 0.3, eye[2] + forward[2]]);
        set_velocity(shot, [16.0 * forward[0], 16.0 * forward[1] + 2.0, 16.0 * forward[2]]);
        this.shots.push(shot);
        this.throws += 1;
    }
    set_text("score", if on_table > 0 { `Bricks: ${on_table}   Throws: ${this.throws}` } else { `Cleared in ${this.throws}!` });
}
